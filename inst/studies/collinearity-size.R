# How often the default collinearity_test() rejects a true null, and how often
# it finds one omitted candidate.
source("inst/studies/collinearity-settings.R")

study_settings("collinearity-size", function(run, effect) {
  null <- run(5000, "saddlepoint")
  data.frame(
    size_5 = percent(null <= 0.05),
    size_0.1 = percent(null <= 0.001),
    size_0.01 = percent(null <= 0.0001),
    power = percent(run(200, "saddlepoint", effect) <= 0.05)
  )
})
