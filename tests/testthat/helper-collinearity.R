# Slow, plain versions of the collinearity test, and data to try it on.

reference_candidates <- function(i = 1:20) {
  cbind(sin(i), cos(2 * i), i %% 3 - 1, i %in% c(2, 8, 14), (i - 10.5) / 5 + 1)
}

reference_nulls <- function(i = 1:20) {
  x <- (i - 10.5) / 10
  hit <- c(0, 1, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 1, 1, 1, 0, 0, 1, 1, 1)
  count <- c(2, 5, 1, 0, 0, 1, 3, 7, 2, 1, 0, 1, 4, 9, 4, 1, 0, 2, 3, 6)
  level <- x + sin(i) + cos(5 * i) / 2 + (i^2 %% 7) / 5
  list(
    binomial = glm(hit ~ x, binomial),
    poisson = glm(count ~ x + offset(log(1 + i %% 2 / 2)), poisson),
    gaussian = lm(level ~ x)
  )
}

scan_data <- function(n = 60, p = 15, seed = 1) {
  set.seed(seed)
  rows <- data.frame(x = runif(n), g = gl(3, 1, n), w = sample(2:5, n, TRUE))
  rows$hit <- rbinom(n, 1, plogis(2 * rows$x - 1))
  rows$share <- rbinom(n, rows$w, plogis(rows$x - 0.5)) / rows$w
  rows$count <- rpois(n, exp(1 + rows$x))
  rows$size <- rgamma(n, 5, 5 / (1 + rows$x))
  list(rows = rows, v = matrix(rnorm(n * p), n))
}

# glm() keeps the weights of its last step but one, so it takes some more.
settled_glm <- function(...) {
  call <- match.call()
  call[[1]] <- quote(glm)
  for (again in 1:4) {
    fit <- eval(call, parent.frame())
    call$start <- coef(fit)
    call$epsilon <- 1e-14
  }
  fit
}

plain_geometry <- function(fit, v) {
  d <- sqrt(fit$weights)
  q <- qr.Q(qr(d * model.matrix(fit)))
  u <- d * v - q %*% crossprod(q, d * v)
  u <- sweep(u, 2, sqrt(colSums(u^2)), "/")
  r <- d * fit$residuals
  list(q = q, u = u, r = r, z = drop(crossprod(u, r)), df = fit$df.residual)
}

# `cumulants(theta)` has a row for each error, of K and its two derivatives.
plain_saddlepoint <- function(u, z, cumulants, reach = 30) {
  tail <- function(u) {
    at <- function(t) colSums(cumulants(t * u) * cbind(1, u, u^2))
    t <- uniroot(function(t) at(t)[2] - abs(z), c(0, reach), tol = 1e-13)$root
    w <- sqrt(2 * (t * abs(z) - at(t)[[1]]))
    pnorm(-w - log(t * sqrt(at(t)[[3]]) / w) / w)
  }
  tail(u) + tail(-u)
}

# What the variance model makes of the squared residuals, for a wide null.
plain_variances <- function(fit, geometry) {
  score <- qnorm((rank(fit$linear.predictors) - 0.5) / length(geometry$r))
  squares <- geometry$r^2 / (1 - rowSums(geometry$q^2))
  fitted(glm(squares ~ score + I(score^2), quasipoisson, epsilon = 1e-14))
}

scan_table <- function(...) as.data.frame(collinearity_test(...))

expect_same_scan <- function(actual, expected, tolerance = 1e-10) {
  parts <- c("statistic", "parameter", "log.p.value")
  testthat::expect_equal(actual[parts], expected[parts], tolerance = tolerance)
  testthat::expect_equal(
    as.data.frame(actual)[-1],
    as.data.frame(expected)[-1],
    tolerance = tolerance
  )
}
