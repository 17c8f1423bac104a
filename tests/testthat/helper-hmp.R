# The adjusted Landau p-value of one set, straight from its definition.
plain_hmp_p <- function(p, set, weights = rep(1, length(p))) {
  x <- sum(weights[set] / p[set]) / sum(weights)
  location <- log(length(p)) + 1 + digamma(1) + log(pi / 2)
  min(1, max(1 / x, plandau(x, location, pi / 2, lower.tail = FALSE)))
}

# Relative error, element by element, however small the values.
expect_ratio_one <- function(actual, expected, tolerance = 1e-10) {
  expect_length(actual, length(expected))
  expect_lt(max(abs(actual / expected - 1)), tolerance)
}
