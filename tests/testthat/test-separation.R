separated_fit <- function(...) {
  call <- match.call()
  call[[1]] <- quote(qglm)
  env <- parent.frame()
  expect_warning(fit <- eval(call, env), class = "quasifit_separation")
  fit
}

zero_level <- data.frame(
  g = gl(3, 4),
  y = c(3, 5, 2, 6, 0, 0, 0, 0, 9, 4, 7, 12)
)

test_that("an all-zero level diverges, and the rest is fitted without it", {
  expect_warning(qglm(y ~ g, quasipoisson, zero_level), "for g2.*jeffreys")
  fit <- separated_fit(y ~ g, quasipoisson, zero_level)
  rest <- converged_glm(y ~ g, quasipoisson, zero_level, subset = g != 2)
  expect_close(coef(fit), c(log(4), -Inf, log(2)))
  expect_close(dispersion(fit), 1.125)
  expect_close(coef(summary(fit))[-2, ], coef(summary(rest)))
  expect_true(all(is.na(coef(summary(fit))[2, -1])))
  expect_close(fitted(fit), rep(c(4, 0, 8), each = 4))
  expect_close(deviance(fit), deviance(rest))
  expect_close(
    fit$null.deviance,
    glm(y ~ 1, poisson, zero_level, epsilon = 1e-14)$deviance
  )
  predicted <- predict(fit, data.frame(g = c("2", "3")), se.fit = TRUE)
  expect_close(predicted$fit, c(-Inf, log(8)))
  expect_close(predicted$se.fit, c(NA, sqrt(1.125 / 32)))
  expect_identical(unname(residuals(fit, "pearson")[5:8]), numeric(4))
})

test_that("an all-zero baseline sends every coefficient away", {
  fit <- separated_fit(y ~ relevel(g, "2"), quasipoisson, zero_level)
  expect_identical(unname(coef(fit)), c(-Inf, Inf, Inf))
  expect_close(
    predict(fit, zero_level[c(1, 5, 9), ], type = "response"),
    c(4, 0, 8)
  )
})

test_that("separation is found for every link and variance that allows it", {
  data <- data.frame(g = gl(2, 6), y = c(0, 1, 0, 1, 1, 0, rep(1, 6)))
  for (link in c("logit", "probit", "cauchit", "cloglog")) {
    fit <- separated_fit(y ~ g, binomial(link), data)
    expect_equal(
      unname(coef(fit)),
      c(binomial(link)$linkfun(0.5), Inf),
      tolerance = 1e-9
    )
  }
  families <- list(
    quasi("log", "mu^2"),
    quasi_power(1.5),
    quasi_negbin(2),
    gaussian("log"),
    quasi_family(function(mu) mu^1.2)
  )
  for (family in families) {
    expect_close(
      coef(separated_fit(y ~ g, family, zero_level)),
      c(log(4), -Inf, log(2))
    )
  }
  expect_close(
    coef(separated_fit(y ~ g, poisson("inverse"), zero_level)),
    c(1 / 4, Inf, -1 / 8)
  )
  expect_identical(
    unname(coef(separated_fit(y ~ 1, poisson, data.frame(y = numeric(5))))),
    -Inf
  )
})

test_that("a sign is given only where the data determine it", {
  step <- function(x) data.frame(x, y = c(0, 0, 0, 1, 1, 1))
  fit <- separated_fit(y ~ x, binomial, step(1:6))
  expect_identical(unname(coef(fit)), c(-Inf, Inf))
  expect_identical(
    unname(predict(fit, data.frame(x = c(0, 3.5, 4, NA)), "response")),
    c(0, NA, 1, NA)
  )
  expect_identical(
    unname(coef(separated_fit(y ~ x, binomial, step(1:6 - 3.5)))),
    c(NA, Inf)
  )
  expect_identical(
    unname(coef(separated_fit(y ~ x, binomial, step(1.7e9 + 1:6)))),
    c(-Inf, Inf)
  )
})

test_that("a combination of columns can separate", {
  set.seed(1)
  data <- data.frame(a = rpois(60, 3), z = rnorm(60), y = rpois(60, 2))
  data$b <- data$a + rep(0:1, c(50, 10)) * runif(60, 1, 2)
  data$y[51:60] <- 0
  fit <- separated_fit(y ~ a + b + z, poisson, data)
  rest <- converged_glm(y ~ a + z, poisson, data[1:50, ])
  expect_close(coef(fit), c(coef(rest)[1], Inf, -Inf, coef(rest)[3]))
  expect_close(standard_errors(fit)[c(1, 4)], standard_errors(rest)[c(1, 3)])
})

test_that("separated rows and signs agree with an enumeration of the cone", {
  set.seed(2)
  # With three columns, each extreme ray is orthogonal to two rows.
  extreme_rays <- function(signed) {
    rays <- apply(combn(nrow(signed), 2), 2, function(pair) {
      u <- signed[pair[1], ]
      v <- signed[pair[2], ]
      u[c(2, 3, 1)] * v[c(3, 1, 2)] - u[c(3, 1, 2)] * v[c(2, 3, 1)]
    })
    rays <- cbind(rays, -rays)
    rays[, colSums(signed %*% rays < 0) == 0, drop = FALSE]
  }
  separated <- 0
  for (run in 1:150) {
    x <- cbind(1, matrix(sample(-3:3, 18, TRUE), 9))
    y <- rbinom(9, 1, plogis(x %*% c(0.5, 1, -0.5)))
    if (qr(x)$rank < 3) {
      next
    }
    signed <- x * (2 * y - 1)
    rays <- extreme_rays(signed)
    rises <- rowSums(rays > 0) > 0
    falls <- rowSums(rays < 0) > 0
    fit <- suppressWarnings(qglm_fit(x, y, family = binomial()))
    expect_identical(
      is.infinite(fit$linear.predictors),
      rowSums(signed %*% rays) > 0
    )
    expect_identical(
      replace(coef(fit), is.finite(coef(fit)), 0),
      c(0, Inf, -Inf, NA)[1 + rises + 2 * falls]
    )
    separated <- separated + any(rises | falls)
  }
  expect_gt(separated, 40)
})

test_that("separation is found among aliased columns and many levels", {
  set.seed(3)
  data <- data.frame(g = gl(200, 150), x = rnorm(30000))
  data$twice <- 2 * data$x
  data$y <- rpois(30000, 1) * !data$g %in% c(7, 90)
  fit <- separated_fit(y ~ x + twice + g, poisson, data)
  rest <- qglm(y ~ x + twice + g, poisson, data, subset = !g %in% c(7, 90))
  expect_identical(
    coef(fit)[c("twice", "g7", "g90")],
    c(twice = NA, g7 = -Inf, g90 = -Inf)
  )
  expect_equal(coef(fit)[names(coef(rest))], coef(rest), tolerance = 1e-9)
})

test_that("the Jeffreys penalty gives brglm2's finite estimates", {
  skip_if_not_installed("brglm2")
  data <- transform(mtcars, gear = factor(gear), count = carb * (gear != 5))
  cases <- c(
    lapply(c("logit", "probit", "cloglog"), function(link) {
      list(am ~ gear + qsec, binomial(link))
    }),
    list(list(count ~ gear + wt, poisson()))
  )
  for (case in cases) {
    for (delta in c(0.5, 1)) {
      fit <- expect_silent(qglm(
        case[[1]],
        case[[2]],
        data,
        penalty = "jeffreys",
        delta = delta
      ))
      oracle <- glm(
        case[[1]],
        case[[2]],
        data,
        method = brglm2::brglmFit,
        type = "MPL_Jeffreys",
        a = delta,
        epsilon = 1e-12,
        maxit = 2000,
        slowit = 0.3,
        start = round(coef(fit), 1)
      )
      expect_estimates(fit, coef(oracle), standard_errors(oracle))
    }
  }
})

test_that("the penalty does not depend on the units of a continuous response", {
  fit <- function(unit) {
    coef(qglm(y * unit ~ g, quasi_power(1.5), zero_level, penalty = "jeffreys"))
  }
  expect_true(all(is.finite(fit(1))))
  expect_close(fit(1e-6), fit(1) + c(log(1e-6), 0, 0), 1e-7)
})

test_that("a solution on the boundary is found and announced", {
  data <- along_x(c(0.2, 0.6, 1), w = 10)
  expect_warning(
    fit <- qglm(y ~ x, binomial("log"), data, weights = w),
    class = "quasifit_boundary"
  )
  expect_close(coef(fit), c(-1.32904225109, 0.664521125544))
  expect_true(fit$boundary)

  # With the intercept at zero, the slope has a closed form.
  data <- along_x(c(0, 0, 1, 2, 8, 9))
  expect_warning(fit <- qglm(y ~ x, poisson("identity"), data), "boundary")
  expect_close(coef(fit), c(0, 20 / 15))
  expect_warning(
    fit <- qglm(y ~ x, poisson("sqrt"), along_x(c(0, 0, 0, 2, 8, 20))),
    "boundary"
  )
  expect_close(coef(fit), c(0, sqrt(30 / 55)))
})

test_that("boundary solutions are at least as good as constrOptim()'s", {
  set.seed(4)
  for (run in 1:60) {
    x <- cbind(1, rnorm(20), rep(0:1, 10), rexp(20))
    family <- list(binomial("identity"), poisson("identity"), poisson("sqrt"))[[
      run %% 3 + 1
    ]]
    y <- rbinom(20, if (run %% 3 == 0) 1 else 4, plogis(2 * x[, 2] - x[, 3]))
    fit <- suppressWarnings(qglm_fit(x, y, family = family))
    walls <- if (run %% 3 == 0) {
      list(rbind(x, -x), rep(0:-1, each = 20))
    } else {
      list(x, 0)
    }
    deviance_at <- function(beta) {
      sum(family$dev.resids(y, family$linkinv(drop(x %*% beta)), 1))
    }
    oracle <- constrOptim(
      c(0.5, 0, 0, 0),
      deviance_at,
      NULL,
      walls[[1]],
      walls[[2]],
      outer.iterations = 1
    )
    expect_lt(deviance(fit), oracle$value + 1e-8)
    expect_gt(min(walls[[1]] %*% coef(fit) - walls[[2]]), -1e-12)
  }
})

test_that("a level of zeros reaches the edge of a square root link", {
  expect_warning(fit <- qglm(y ~ g, poisson("sqrt"), zero_level), "boundary")
  roots <- sqrt(tapply(zero_level$y, zero_level$g, mean))
  expect_close(coef(fit), c(roots[1], roots[-1] - roots[1]), 1e-10)
})

test_that("a family in R reaches a fitted probability of 1", {
  family <- binomial("log")
  family$linkinv <- function(eta) exp(eta)
  family$variance <- function(mu) mu - mu^2
  data <- data.frame(
    x = c(2, 3, 1, 4, 1, 1, 1, 4),
    g = factor(c(3, 2, 1, 1, 2, 1, 2, 3)),
    y = c(1, 1, 1, 1, 0, 1, 0, 1)
  )
  expect_warning(fit <- qglm(y ~ x + g, family, data), "boundary")
  expect_close(coef(fit), c(0, 0, -log(3), 0))
})

test_that("separated rows add nothing to a family's own AIC", {
  skip_if_not_installed("MASS")
  expect_warning(
    fit <- qglm(y ~ g, MASS::negative.binomial(2), zero_level),
    "4 of the 12 rows"
  )
  means <- ave(zero_level$y, zero_level$g)
  expect_close(
    fit$aic,
    6 - 2 * sum(dnbinom(zero_level$y, 2, mu = means, log = TRUE))
  )
})

test_that("a strong signal does not make the penalty outweigh the data", {
  set.seed(1)
  data <- data.frame(x = c(0.02, 0.05, runif(38)))
  data$y <- rgamma(40, 10, 10 * data$x)
  fit <- qglm(y ~ x, Gamma, data, penalty = "jeffreys")
  x <- cbind(1, data$x)
  mu <- fitted(fit)
  dispersion <- sum((data$y / mu - 1)^2) / 38
  adjusted <- data$y + dispersion * hat(x * mu, intercept = FALSE) * mu
  expect_close(crossprod(x, mu), crossprod(x, adjusted), 1e-7)
})
