# Tests, intervals and robust errors, beside those of a glm() fit.
source("inst/benchmarks/harness.R")
need("MASS", "sandwich")

simulate_counts <- function(n) {
  set.seed(1)
  data <- data.frame(matrix(rnorm(n * 8), n))
  data$f <- factor(sample(letters[1:4], n, TRUE))
  data$g <- factor(sample(letters[1:3], n, TRUE))
  slopes <- seq(0.3, 0, length.out = 8)
  eta <- 1 + as.matrix(data[1:8]) %*% slopes + as.integer(data$f) / 10
  data$y <- rnbinom(n, size = 3, mu = exp(eta))
  data
}

compare_methods <- function(n, targets) {
  label <- function(work) paste0(work, ", n = ", format(n), ", 10 terms")
  data <- simulate_counts(n)
  ours <- qglm(y ~ ., quasipoisson, data)
  # From the solution, since glm() reports the weights of its last iteration.
  theirs <- glm(y ~ ., quasipoisson, data, start = coef(ours))
  race(
    label("drop1"),
    function() drop1(ours)$Deviance,
    list(glm = function() drop1(theirs, test = "F")$Deviance),
    targets[1]
  )
  race(
    label("anova"),
    function() anova(ours)$F[-1],
    list(glm = function() anova(theirs, test = "F")$F[-1]),
    targets[2]
  )
  # MASS cuts the profile at a normal quantile, so we ask for the same cut.
  level <- 2 * pt(qnorm(0.975), ours$df.residual) - 1
  race(
    label("profile confint"),
    function() confint(ours, level = level),
    list(glm = function() suppressMessages(confint(theirs))),
    targets[3],
    tolerance = 1e-3
  )
  race(
    label("HC3"),
    function() vcov(ours, type = "HC3"),
    list(sandwich = function() sandwich::vcovHC(theirs, "HC3")),
    targets[4]
  )
  # glm.nb() estimates k by likelihood, so the coefficients agree only roughly.
  race(
    label("estimated k"),
    function() coef(qglm(y ~ ., quasi_negbin(), data)),
    list(glm.nb = function() coef(MASS::glm.nb(y ~ ., data))),
    targets[5],
    tolerance = 1 / sqrt(n)
  )
}

compare_methods(1e5, c(20, 20, 30, 20, 20))
compare_methods(200, rep(NA, 5))
save_results("inference")
