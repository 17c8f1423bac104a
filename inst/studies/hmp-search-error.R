# Family-wise error at 5% when some of 200 null hypotheses are false: how often
# a search reports a set of true nulls alone. "any" is how often some such set
# is significant, which bounds every search.
source("inst/studies/harness.R")

L <- 200
levels <- list(rep(1:4, each = 50), rep(1:20, each = 10), seq_len(L))

study <- function(false_nulls, correlation, calibration) {
  null <- seq_len(L) > false_nulls
  runs <- 2000
  errors <- simulate_runs(runs, function() {
    z <- sqrt(correlation) * rnorm(1) + sqrt(1 - correlation) * rnorm(L)
    p <- 2 * pnorm(-abs(z + 3 * !null))
    nulls <- hmp_test(p[null], L = L, calibration = calibration)
    errs <- function(...) {
      found <- hmp_search(p, ..., calibration = calibration)$members
      any(vapply(found, function(set) all(null[set]), NA))
    }
    c(
      subsets = errs(),
      hierarchy = errs(hierarchy = levels),
      intervals = errs(position = seq_len(L)),
      any = nulls$p.value <= 0.05
    )
  })
  data.frame(calibration, correlation, false_nulls, runs, t(percent(errors)))
}

cases <- expand.grid(
  false_nulls = c(5, 50),
  correlation = c(0, 0.2),
  calibration = c("landau", "worst_case"),
  stringsAsFactors = FALSE
)
save_study(do.call(rbind, do.call(Map, c(study, cases))), "hmp-search-error")
