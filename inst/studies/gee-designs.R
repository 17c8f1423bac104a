# Clustered data for the GEE studies and benchmarks.

binary_links <- c("logit", "probit", "cloglog", "cauchit")

# Uniform variables that share a normal effect within each cluster.
clustered_uniforms <- function(id, latent_correlation) {
  shared <- sqrt(latent_correlation) * rnorm(max(id))[id]
  pnorm(shared + sqrt(1 - latent_correlation) * rnorm(length(id)))
}

# `beta` is for an intercept, a group `g` of whole clusters, a covariate `x` and
# `time`. The marginal model holds exactly.
binary_clusters <- function(sizes, beta, link, latent_correlation) {
  id <- rep(seq_along(sizes), sizes)
  data <- list(id = id, g = id %% 2, x = rnorm(length(id)))
  data$time <- sequence(sizes)
  eta <- drop(cbind(1, data$g, data$x, data$time) %*% beta)
  mu <- make.link(link)$linkinv(eta)
  data$y <- as.numeric(clustered_uniforms(id, latent_correlation) < mu)
  list2DF(data)
}

# The mean, its complement and its slope, without R's clamps.
link_tails <- function(eta, link) {
  if (link == "cloglog") {
    return(list(
      mu = -expm1(-exp(eta)),
      rest = exp(-exp(eta)),
      slope = exp(eta - exp(eta))
    ))
  }
  law <- switch(
    link,
    logit = c(plogis, dlogis),
    probit = c(pnorm, dnorm),
    cauchit = c(pcauchy, dcauchy)
  )
  list(mu = law[[1]](eta), rest = law[[1]](-eta), slope = law[[2]](eta))
}

# Each response is recoded so that its mean is under a half, where the root of
# Plackett's quadratic does not cancel.
binary_correlation <- function(mu, rest, odds_ratio) {
  side <- tcrossprod(ifelse(mu < rest, 1, -1))
  rare <- pmin(mu, rest)
  psi <- odds_ratio^side
  product <- tcrossprod(rare)
  b <- 1 + (psi - 1) * outer(rare, rare, "+")
  both <- 2 *
    psi *
    product /
    (b + sqrt(pmax(b^2 - 4 * psi * (psi - 1) * product, 0)))
  correlation <- side * (both - product) / tcrossprod(sqrt(mu * rest))
  diag(correlation) <- 1
  correlation
}
