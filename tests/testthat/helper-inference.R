# Overdispersed counts with weights, an offset and clusters of unequal size.
overdispersed_rows <- function(n = 120, seed = 1) {
  withr::local_seed(seed)
  data <- data.frame(
    x = rnorm(n),
    z = runif(n),
    g = factor(sample(letters[1:3], n, TRUE)),
    w = sample(1:3, n, TRUE),
    o = runif(n, 0, 0.5),
    id = sample(paste0("site", 1:15), n, TRUE)
  )
  mu <- exp(1 + data$x / 3 + (data$g == "b") / 2 + data$o)
  data$y <- rnbinom(n, size = mu / 2, mu = mu)
  data
}

# Every count of level b is zero.
separated_rows <- data.frame(
  g = gl(3, 6, labels = letters[1:3])[c(7:12, 1:6, 13:18)],
  x = sin(1:18),
  y = c(rep(0, 6), 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8)
)

separated_fit <- function(...) {
  suppressWarnings(qglm(y ~ g + x, quasipoisson, separated_rows, ...))
}

germination_fit <- function(family = quasi_williams()) {
  fit <- qglm(
    cbind(germinated, n - germinated) ~ seed * extract,
    family,
    germination
  )
  fit$call$family <- family
  fit
}

expect_numbers <- function(actual, expected, tolerance = 1e-7) {
  expect_close(
    as.double(unlist(actual)),
    as.double(unlist(expected)),
    tolerance
  )
}

# marginaleffects calls an operator that base R has only from 4.4.
local_marginaleffects <- function(env = parent.frame()) {
  skip_if_not_installed("marginaleffects")
  if (getRversion() < "4.4") {
    withr::local_environment(
      list2env(list(`%||%` = `%||%`)),
      .local_envir = env
    )
  }
}
