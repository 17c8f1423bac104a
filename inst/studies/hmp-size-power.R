# How often each rule rejects the global null at 5%, for 1000 two-sided z-tests.
source("inst/studies/harness.R")

L <- 1000
noises <- list(
  "independent" = function() rnorm(L),
  "blocks of 10, 0.8" = function() {
    sqrt(0.8) * rep(rnorm(L / 10), each = 10) + sqrt(0.2) * rnorm(L)
  },
  "all pairs 0.2" = function() sqrt(0.2) * rnorm(1) + sqrt(0.8) * rnorm(L),
  "all pairs 0.6" = function() sqrt(0.6) * rnorm(1) + sqrt(0.4) * rnorm(L)
)
signals <- list(
  "none" = numeric(L),
  "1 of size 4" = c(4, numeric(L - 1)),
  "50 of size 1.6" = rep(c(1.6, 0), c(50, L - 50))
)

combine <- function(p) {
  test <- hmp_test(p)
  c(
    Landau = test$p.value,
    direct = test$statistic[["hmp"]],
    worst_case = test$p.worst_case,
    Bonferroni = L * min(p),
    Simes = min(L * sort(p) / seq_len(L)),
    Cauchy = pcauchy(mean(1 / tanpi(p)), lower.tail = FALSE),
    Fisher = pchisq(-2 * sum(log(p)), 2 * L, lower.tail = FALSE)
  )
}

study <- function(noise, signal) {
  runs <- if (signal == "none") 10000 else 2000
  p_values <- simulate_runs(runs, function() {
    combine(2 * pnorm(-abs(signals[[signal]] + noises[[noise]]())))
  })
  data.frame(signal, correlation = noise, runs, t(percent(p_values <= 0.05)))
}

cases <- expand.grid(
  noise = names(noises),
  signal = names(signals),
  stringsAsFactors = FALSE
)
save_study(
  do.call(rbind, Map(study, cases$noise, cases$signal)),
  "hmp-size-power"
)
