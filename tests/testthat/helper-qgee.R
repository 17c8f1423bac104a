centre_two <- function() respiratory_trial[respiratory_trial$centre == 2, ]

trial_formula <- outcome ~ baseline + treat * sex + visit * age

# Clusters of up to five waves, with a response of each kind.
panel <- function(seed = 1, clusters = 40, keep = 1) {
  set.seed(seed)
  data <- data.frame(id = rep(seq_len(clusters), each = 5), time = 1:5)
  n <- nrow(data)
  data$g <- data$id %% 2
  data$x <- rnorm(n)
  data$w <- runif(n, 0.5, 2)
  data$normal <- 0.7 * rnorm(clusters)[data$id] + 0.7 * rnorm(n) + data$x / 2
  data$y <- as.numeric(data$normal > 0)
  data$count <- qpois(pnorm(data$normal), 3)
  data$size <- exp(data$normal / 2)
  data[runif(n) <= keep, ]
}

# The working covariance of some rows, straight from its definition.
plain_covariance <- function(fit, mu, w, waves) {
  values <- as.matrix(working_association(fit))
  values <- values[as.character(waves), as.character(waves), drop = FALSE]
  variance <- fit$family$variance(mu)
  if (fit$association == "correlation") {
    return(values * tcrossprod(sqrt(variance / w)))
  }
  b <- 1 + (values - 1) * outer(mu, mu, "+")
  product <- tcrossprod(mu)
  root <- sqrt(b^2 - 4 * values * (values - 1) * product)
  covariance <- 2 * values * product / (b + root) - product
  diag(covariance) <- variance
  covariance / tcrossprod(sqrt(w))
}

# Each cluster's whitened design and residuals, at any coefficients.
plain_clusters <- function(fit, data, beta = coef(fit)) {
  x <- model.matrix(fit)
  eta <- drop(x %*% beta) + (fit$offset %||% 0)
  mu <- fit$family$linkinv(eta)
  lapply(split(seq_along(mu), data$id), function(i) {
    covariance <- plain_covariance(
      fit,
      mu[i],
      fit$prior.weights[i],
      data$time[i]
    )
    rows <- cbind(
      fit$family$mu.eta(eta[i]) * x[i, , drop = FALSE],
      fit$y[i] - mu[i]
    )
    backsolve(chol(covariance), rows, transpose = TRUE)
  })
}

plain_equations <- function(fit, data, beta = coef(fit)) {
  products <- crossprod(do.call(rbind, plain_clusters(fit, data, beta)))
  p <- seq_along(beta)
  list(score = products[p, -p], information = products[p, p])
}

plain_penalty_gradient <- function(fit, data) {
  log_det <- function(beta) {
    log(det(plain_equations(fit, data, beta)$information))
  }
  steps <- diag(1e-5, length(coef(fit)))
  apply(steps, 2, function(h) log_det(coef(fit) + h) - log_det(coef(fit) - h)) /
    2e-5
}

expect_same_gee <- function(fit, other, tolerance = 1e-9) {
  expect_equal(coef(summary(fit)), coef(summary(other)), tolerance = tolerance)
}

# The fit of `y ~ g + x` to a panel, with its waves.
binary_gee <- function(data, link = "logit", ..., formula = y ~ g + x) {
  call <- quote(qgee(id = id, waves = time))
  arguments <- list(
    formula = formula,
    family = binomial(link),
    data = data,
    ...
  )
  eval(as.call(c(as.list(call), arguments)))
}
