# qgee() beside geepack, gee and geer: the whole call from a formula, with each
# package's default covariance.
source("inst/benchmarks/harness.R")
source("inst/studies/gee-designs.R")
need("geepack", "gee", "geer")

clustered_data <- function(clusters, size, p, family = "binomial") {
  set.seed(1)
  id <- rep(seq_len(clusters), each = size)
  x <- matrix(rnorm(length(id) * (p - 1)), ncol = p - 1)
  eta <- drop(x %*% rep(c(0.3, -0.2), length.out = p - 1))
  u <- clustered_uniforms(id, 0.4)
  y <- switch(
    family,
    binomial = as.numeric(u < plogis(eta)),
    poisson = qpois(u, exp(eta)),
    gaussian = eta + qnorm(u),
    Gamma = qgamma(u, 2, 2 / exp(eta))
  )
  data <- data.frame(y, x, id, wave = rep(seq_len(size), clusters))
  list(data = data, formula = reformulate(paste0("X", seq_len(p - 1)), "y"))
}

silently <- function(expr) {
  capture.output(value <- suppressMessages(expr))
  value
}

# The peers estimate correlations by slightly different moments.
race_correlation <- function(
  clusters,
  size,
  corstr = "exchangeable",
  family = binomial(),
  target = NA
) {
  work <- sprintf(
    "qgee %s %s correlation, %d x %d, p = 10",
    family$family,
    corstr,
    clusters,
    size
  )
  if (!wanted(work)) {
    return(invisible())
  }
  made <- clustered_data(clusters, size, 10, family$family)
  data <- made$data
  formula <- made$formula
  peers <- list(
    geepack = function() {
      coef(geepack::geeglm(formula, family, data, id = id, corstr = corstr))
    },
    gee = function() {
      name <- switch(corstr, ar1 = "AR-M", `m-dependent` = "stat_M_dep", corstr)
      silently(coef(gee::gee(
        formula,
        id,
        data,
        family = family,
        corstr = name
      )))
    },
    geer = function() {
      coef(geer::geewa(formula, family, data, id = id, corstr = corstr))
    }
  )
  known <- switch(
    corstr,
    toeplitz = "geer",
    `m-dependent` = c("gee", "geer"),
    names(peers)
  )
  ours <- function() coef(qgee(formula, family, data, id = id, corstr = corstr))
  race(work, ours, peers[known], target, tolerance = 1e-2)
}

race_odds_ratio <- function(
  clusters,
  size,
  method,
  corstr = "exchangeable",
  p = 10,
  target = NA
) {
  work <- sprintf(
    "qgee %s %s odds ratio, %d x %d, p = %d",
    method,
    corstr,
    clusters,
    size,
    p
  )
  if (!wanted(work)) {
    return(invisible())
  }
  made <- clustered_data(clusters, size, p)
  ours <- function() {
    coef(qgee(
      made$formula,
      binomial,
      made$data,
      id = id,
      waves = wave,
      corstr = corstr,
      association = "odds_ratio",
      method = method
    ))
  }
  theirs <- function() {
    coef(geer::geewa_binary(
      made$formula,
      data = made$data,
      id = id,
      repeated = wave,
      orstr = corstr,
      method = if (method == "gee") method else paste0(method, "-jeffreys")
    ))
  }
  race(work, ours, list(geer = theirs), target, tolerance = 1e-5)
}

race_correlation(20000, 5, target = 20)
race_odds_ratio(20000, 5, "gee", target = 8)
race_odds_ratio(20000, 5, "pgee", target = 15)
race_odds_ratio(200, 20, "pgee", target = 100)
race_correlation(50, 200, target = 30)
race_odds_ratio(50, 4, "pgee", p = 6, target = 5)

for (corstr in c(
  "independence",
  "ar1",
  "m-dependent",
  "toeplitz",
  "unstructured"
)) {
  race_correlation(5000, 5, corstr)
}
for (family in list(gaussian(), poisson(), Gamma("log"))) {
  race_correlation(5000, 5, family = family)
}
race_odds_ratio(5000, 5, "pgee", "unstructured")
race_odds_ratio(5000, 5, "opgee")

# No peer can fit clusters this large, so glm() is the yardstick.
for (corstr in c("exchangeable", "ar1")) {
  work <- paste("qgee binomial", corstr, "correlation, 10 x 100000, p = 10")
  if (wanted(work)) {
    made <- clustered_data(10, 1e5, 10)
    race(
      work,
      function() {
        coef(qgee(made$formula, binomial, made$data, id = id, corstr = corstr))
      },
      list(`glm (ignores clusters)` = function() {
        coef(glm(made$formula, binomial, made$data))
      }),
      tolerance = NULL
    )
  }
}

save_results("gee")
