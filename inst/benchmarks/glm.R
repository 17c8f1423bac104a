# qglm() and qglm_fit() beside fastglm, glm, speedglm and fixest.
source("inst/benchmarks/harness.R")
need("fastglm", "speedglm", "fixest")

# Normal predictors, with a linear predictor of standard deviation `spread`.
simulate <- function(n, p, family, centre = 0, spread = 1) {
  set.seed(1)
  x <- cbind(1, matrix(rnorm(n * (p - 1)), n))
  colnames(x) <- paste0("x", seq_len(p))
  slopes <- rep_len(c(1, -1), p - 1) * spread / sqrt(p - 1)
  mu <- family$linkinv(drop(x %*% c(centre, slopes)))
  y <- switch(
    family$family,
    binomial = rbinom(n, 1, mu),
    poisson = rpois(n, mu),
    quasipoisson = ,
    quasi_negbin = rnbinom(n, size = 5, mu = mu),
    quasi_wedderburn = rbeta(n, 10 * mu, 10 * (1 - mu)),
    rgamma(n, 20, 20 / mu)
  )
  list(x = x, y = as.double(y))
}

race_matrix <- function(work, family, n, p, target, ...) {
  if (!wanted(work)) {
    return()
  }
  data <- simulate(n, p, family, ...)
  x <- data$x
  y <- data$y
  race(
    work,
    function() qglm_fit(x, y, family = family)$coefficients,
    list(fastglm = function() {
      fastglm::fastglmPure(x, y, family, method = 2)$coefficients
    }),
    target,
    tolerance = 1e-4
  )
}

race_formula <- function(work, family, n, p, target, peers) {
  if (!wanted(work)) {
    return()
  }
  data <- simulate(n, p, family)
  frame <- data.frame(y = data$y, data$x[, -1])
  model <- reformulate(names(frame)[-1], "y")
  all_peers <- list(
    glm = function() coef(glm(model, family, frame)),
    speedglm = function() {
      coef(speedglm::speedglm(model, frame, family, method = "Cholesky"))
    },
    feglm = function() coef(fixest::feglm(model, frame, family, nthreads = 2))
  )
  race(
    work,
    function() coef(qglm(model, family, frame)),
    all_peers[peers],
    target,
    tolerance = 1e-4
  )
}

sizes <- data.frame(
  n = c(1e6, 2e5, 5e4),
  p = c(20, 100, 500),
  target = c(10, 8, 4)
)
for (family in list(binomial(), quasipoisson())) {
  label <- function(fitter, n, p) {
    sprintf("%s, %s, n = %g, p = %d", fitter, family$family, n, p)
  }
  for (size in split(sizes, seq_len(nrow(sizes)))) {
    n <- size$n
    p <- size$p
    race_matrix(label("qglm_fit", n, p), family, n, p, size$target)
    race_formula(
      label("qglm", n, p),
      family,
      n,
      p,
      size$target,
      c("glm", "speedglm", "feglm")
    )
  }
  race_matrix(label("qglm_fit", 100, 5), family, 100, 5, 3)
  race_formula(label("qglm", 100, 5), family, 100, 5, 2, "glm")
}

# Each predictor is placed so that its means are valid for the link.
others <- list(
  list(gaussian(), 5, 0.5),
  list(gaussian("log"), 1, 0.3),
  list(gaussian("inverse"), 1, 0.1),
  list(binomial("probit"), 0, 1),
  list(binomial("cloglog"), -1, 0.5),
  list(binomial("cauchit"), 0, 1),
  list(binomial("log"), -1.5, 0.2),
  list(poisson(), 1, 0.5),
  list(poisson("identity"), 10, 1),
  list(poisson("sqrt"), 3, 0.4),
  list(Gamma(), 1, 0.1),
  list(Gamma("log"), 1, 0.5),
  list(Gamma("identity"), 10, 1),
  list(inverse.gaussian(), 1, 0.05),
  list(inverse.gaussian("inverse"), 1, 0.1),
  list(inverse.gaussian("log"), 1, 0.3),
  list(inverse.gaussian("identity"), 10, 1),
  list(quasi_power(1.5), 1, 0.5),
  list(quasi_negbin(5), 1, 0.5),
  list(quasi_wedderburn(), -1, 0.3)
)
for (other in others) {
  family <- other[[1]]
  work <- sprintf(
    "qglm_fit, %s with %s link, n = 1e+06, p = 20",
    family$family,
    family$link
  )
  race_matrix(
    work,
    family,
    1e6,
    20,
    5,
    centre = other[[2]],
    spread = other[[3]]
  )
}
save_results("glm")
