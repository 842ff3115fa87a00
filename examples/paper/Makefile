# Builds both reports, and the paper in three classes, into OUT:  make, or make IEEEtran
REPORTGEN ?= reportgen
OUT ?= ../../out/paper
CLASSES := IEEEtran acmart llncs
LATEX = pdflatex -interaction=nonstopmode -halt-on-error -jobname=$* '\def\paperclass{$*}\input{paper}' >/dev/null \
	|| { grep -A4 '^!' $*.log; exit 1; }

.PHONY: all $(CLASSES)
.SECONDARY:
.DELETE_ON_ERROR:

all: $(CLASSES)
$(CLASSES): %: $(OUT)/%.pdf

$(OUT)/continuous/tex/macros.tex: continuous/published.csv
$(OUT)/%/tex/macros.tex: %/report.toml %/runs.csv*
	$(REPORTGEN) build --config $< -o $(OUT)/$*

$(OUT)/%.pdf: paper.tex $(OUT)/continuous/tex/macros.tex $(OUT)/tsp/tex/macros.tex
	cp paper.tex $(OUT)
	cd $(OUT) && $(LATEX)
	cd $(OUT) && bibtex -terse $*
	cd $(OUT) && $(LATEX)
	cd $(OUT) && $(LATEX)
