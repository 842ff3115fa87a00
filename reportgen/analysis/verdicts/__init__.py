"""The one procedure that decides who wins on a problem.

`procedure` runs it over a report. For each problem, `comparisons` gathers the `pointwise` tests, which are only shown,
and the `evidence`, from which alone `claims` decides.
"""
