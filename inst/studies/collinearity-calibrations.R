# The size and power of collinearity_test()'s other calibrations.
source("inst/studies/collinearity-settings.R")

others <- c("bootstrap", "signflip", "beta", "gaussian", "chisq", "asymptotic")

study_settings("collinearity-calibrations", function(run, effect) {
  data.frame(
    size = t(percent(run(400, others) <= 0.05)),
    size.sum = percent(run(400, "signflip", statistic = "sum") <= 0.05),
    power = t(percent(run(200, others[1:3], effect) <= 0.05))
  )
})
