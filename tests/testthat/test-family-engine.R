test_that("native links match R's distribution functions into the tails", {
  eta <- c(-30, -8, -1, -1e-9, 0, 0.3, 1, 2.5, 6)
  laws <- list(
    logit = list(plogis, dlogis),
    probit = list(pnorm, dnorm),
    cauchit = list(pcauchy, dcauchy),
    cloglog = list(function(x) -expm1(-exp(x)), function(x) exp(x - exp(x))),
    log = list(exp, exp)
  )
  for (width in vector_widths()) {
    withr::local_options(quasifit.vector_width = width)
    runtime() |> core_vector_width() |> expect_identical(as.integer(width))
    for (link in names(laws)) {
      values <- link_values(family_engine(binomial(link)), eta)
      expect_close(values$mu, laws[[link]][[1]](eta), 2e-13)
      expect_close(values$slope, laws[[link]][[2]](eta), 2e-13)
    }
  }
})

test_that("native deviances equal the integral that defines them", {
  y <- c(0.01, 0.3, 0.3, 0.97)
  mu <- c(0.4, 0.29, 0.9, 0.05)
  families <- list(
    quasi_power(0),
    quasi_power(0.5),
    quasi_power(1),
    quasi_power(1 + 1e-9),
    quasi_power(2),
    quasi_power(3.5),
    quasi_negbin(1e-3),
    quasi_negbin(1e9),
    quasi_wedderburn(),
    quasi_family(function(mu) 1 + mu^2),
    quasi_family(function(mu) sqrt(mu * (1 - mu)))
  )
  for (family in families) {
    exact <- mapply(
      function(y, mu) {
        integrate(
          function(t) 2 * (y - t) / family$variance(t),
          mu,
          y,
          rel.tol = 1e-12
        )$value
      },
      y,
      mu
    )
    expect_close(family$dev.resids(y, mu, 1), exact, 1e-9)
  }
})

test_that("other packages' families run through their own functions", {
  skip_if_not_installed("MASS")
  skip_if_not_installed("statmod")
  skip_if_not_installed("gnm")
  set.seed(1)
  counts <- simulate_rows(3000, poisson())
  for (family in list(
    MASS::negative.binomial(4),
    statmod::tweedie(1.6, 0),
    statmod::tweedie(2, 0.3)
  )) {
    expect_gt(family_engine(family)$batch_rows, 0)
    fit <- qglm(y ~ a + g, family, counts, weights = w)
    oracle <- converged_glm(y ~ a + g, family, counts, weights = w)
    expect_same_fit(fit, oracle)
    expect_equal(fit$aic, oracle$aic, tolerance = 1e-8)
  }
  expect_same_fit(
    qglm(proportion ~ site + variety, gnm::wedderburn, leaf_blotch),
    qglm(proportion ~ site + variety, quasi_wedderburn(), leaf_blotch)
  )
})

test_that("a replaced link is used, and a cached family does not hide it", {
  edited <- binomial()
  qglm(am ~ wt, edited, mtcars)
  members <- c("linkfun", "linkinv", "mu.eta")
  edited[members] <- binomial("probit")[members]
  expect_same_fit(
    qglm(am ~ wt, edited, mtcars),
    qglm(am ~ wt, binomial("probit"), mtcars)
  )
  expect_close(
    coef(qglm(am ~ wt, edited, mtcars, penalty = "jeffreys")),
    coef(qglm(am ~ wt, binomial("probit"), mtcars, penalty = "jeffreys"))
  )
})

test_that("families that differ only in a parameter are told apart", {
  fit <- function(family) coef(qglm(dist ~ speed, family, cars))
  for (family in list(
    quasi_power(1.2),
    quasi_power(1.8),
    quasi(power(0.3331)),
    quasi(power(0.3334))
  )) {
    expect_close(fit(family), coef(converged_glm(dist ~ speed, family, cars)))
  }
})

test_that("a link that holds a value for each row is given all rows", {
  set.seed(2)
  days <- sample(5, 5000, TRUE)
  exposure <- structure(
    list(
      linkfun = function(mu) qlogis(mu^(1 / days)),
      linkinv = function(eta) plogis(eta)^days,
      mu.eta = function(eta) days * plogis(eta)^days * plogis(-eta),
      valideta = function(eta) TRUE,
      name = "exposure"
    ),
    class = "link-glm"
  )
  nests <- data.frame(x = rnorm(5000))
  nests$y <- rbinom(5000, 1, plogis(2 + nests$x)^days)
  fit <- qglm(y ~ x, binomial(exposure), nests)
  oracle <- converged_glm(y ~ x, binomial(exposure), nests)
  expect_estimates(fit, coef(oracle), standard_errors(oracle))
})

test_that("a faulty variance function is named as the cause", {
  fit <- function(variance) qglm(dist ~ speed, quasi_family(variance), cars)
  expect_error(
    fit(function(mu) mu - 20),
    "not positive.*rows 1, 2",
    class = "quasifit_bad_data"
  )
  expect_error(fit(function(mu) 0 * mu + 0), class = "quasifit_error")
  expect_error(
    fit(function(mu) stop("broken")),
    "variance.*broken",
    class = "quasifit_bad_family"
  )
  expect_error(
    fit(function(mu) "a"),
    "must return a number",
    class = "quasifit_bad_family"
  )
})

test_that("a family's own `initialize` sees the design, as in glm.fit()", {
  family <- poisson()
  family$initialize <- expression(weights <- x[, nvars])
  expect_close(
    coef(qglm(dist ~ speed, family, cars)),
    coef(converged_glm(dist ~ speed, poisson, cars, weights = speed))
  )
})

test_that("mgcv's extended families are refused", {
  family <- structure(poisson(), class = c("extended.family", "family"))
  expect_error(
    qglm(dist ~ speed, family, cars),
    "only mgcv",
    class = "quasifit_bad_argument"
  )
})
