rows <- overdispersed_rows()

# The scaled deviance when one coefficient is moved into the offset.
scaled_drop <- function(fit, j, value) {
  x <- model.matrix(fit)
  held <- suppressWarnings(glm.fit(
    x[, -j, drop = FALSE],
    fit$y,
    fit$prior.weights,
    mustart = pmax(fitted(fit), 0.01),
    offset = x[, j] * value + (fit$offset %||% 0),
    family = fit$family,
    control = glm.control(1e-13, 200)
  ))
  (held$deviance - fit$deviance) / dispersion(fit)
}

test_that("each end of a profile interval is where the test just rejects", {
  fits <- list(
    qglm(y ~ x + g, quasipoisson, rows, weights = w, offset = o),
    qglm(y + 1 ~ x + g, Gamma, rows),
    qglm(y > 3 ~ x + z, binomial("probit"), rows),
    qglm(y ~ x + z, quasi_negbin(), rows),
    qglm(y ~ x + z, quasi_family(function(mu) mu + mu^1.5), rows)
  )
  for (fit in fits) {
    ends <- confint(fit, level = 0.9)
    df <- if (fit$family$family == "binomial") Inf else fit$df.residual
    drops <- mapply(scaled_drop, list(fit), row(ends), ends)
    expect_close(drops, rep(qf(0.9, 1, df), length(ends)), 1e-6)
    expect_true(all(ends[, 1] < coef(fit) & coef(fit) < ends[, 2]))
  }
})

test_that("an end that is climbed to is the one that refits find", {
  families <- list(quasipoisson(), quasi_power(2), quasipoisson("sqrt"))
  climbed <- 0
  for (seed in 1:9) {
    data <- overdispersed_rows(c(15, 60, 2000)[(seed + 2) %/% 3], seed)
    fit <- qglm(y + 1 ~ x + z, families[[seed %% 3 + 1]], data, weights = w)
    profile <- new_profile(fit, fit_chunk(fit), 2)
    for (unit in c(-1, 1) * standard_errors(fit)[[2]]) {
      end <- climbed_end(profile, 2, unit)
      climbed <- climbed + !is.null(end)
      if (!is.null(end)) expect_close(end, searched_end(profile, 2, unit), 1e-6)
    }
  }
  expect_gte(climbed, 12)
})

test_that("a profile goes on where its usual starts give invalid means", {
  for (seed in 1:6) {
    withr::local_seed(seed)
    x <- runif(30)
    y <- rpois(30, 0.3 + 4 * x)
    fit <- suppressWarnings(qglm(y ~ x, poisson("identity")))
    intercept <- confint(fit, 1)[1]
    deviance_at <- function(slope) {
      sum(poisson()$dev.resids(y, intercept + slope * x, 1))
    }
    slopes <- c(max(-intercept / x), 100)
    least <- optimize(deviance_at, slopes, tol = 1e-10)$objective
    expect_close(least - fit$deviance, qchisq(0.95, 1), 1e-4)
  }
})

test_that("a failed refit loses an end only if it lies next to it", {
  failing_past <- function(limit) {
    function(z) if (z > limit) abort("not_converged", "Lost.") else z - 1
  }
  expect_close(profile_root(failing_past(2), -1, 3, c(0, 9), 1e-7), 1)
  expect_true(is.nan(profile_root(failing_past(0.5), -1, 3, c(0, 9), 1e-7)))
})

test_that("a linear model's intervals are lm()'s by either method", {
  fit <- qglm(dist ~ speed, gaussian, cars)
  expected <- confint(lm(dist ~ speed, cars))
  expect_equal(confint(fit), expected)
  expect_equal(confint(fit, method = "wald"), expected)
  expect_equal(confint(update(fit, . ~ 1)), confint(lm(dist ~ 1, cars)))
})

test_that("a diverging coefficient has one finite end", {
  fit <- separated_fit()
  ends <- confint(fit)
  expect_identical(ends["gb", 1], -Inf)
  expect_close(scaled_drop(fit, 2, ends["gb", 2]), qf(0.95, 1, 9), 1e-6)
  rest <- qglm(y ~ g + x, quasipoisson, separated_rows, subset = g != "b")
  expect_close(ends[-2, ], confint(rest), 1e-6)
})

test_that("a robust covariance gives Wald intervals", {
  fit <- qglm(y ~ x + g, quasipoisson, rows, vcov = "HC3")
  expect_close(
    confint(fit),
    coef(fit) + outer(standard_errors(fit), qt(c(0.025, 0.975), 116))
  )
})

test_that("aliased and unknown coefficients have no interval", {
  fit <- qglm(y ~ x + I(-x) + z, quasipoisson, rows)
  expect_close(confint(fit)[-3, ], confint(update(fit, . ~ x + z)), 1e-7)
  expect_true(all(is.na(confint(fit)[3, ])))
  expect_error(confint(fit, "q"), class = "quasifit_bad_argument")
  expect_error(confint(fit, level = 95), class = "quasifit_bad_argument")
})

test_that("intervals for means are transformed from the link scale", {
  fit <- qglm(y + 1 ~ x + g, Gamma, rows)
  new <- rows[1:5, ]
  link <- predict(converged_glm(y + 1 ~ x + g, Gamma, rows), new, se.fit = TRUE)
  ends <- link$fit + outer(link$se.fit, qt(c(0.5, 0.05, 0.95), 116))
  expect_close(predict(fit, new, interval = "confidence", level = 0.9), ends)
  expect_close(
    predict(fit, new, "response", interval = "confidence", level = 0.9),
    1 / ends[, c(1, 3, 2)]
  )
  expect_error(
    predict(fit, data.frame(x = 0, g = "new")),
    class = "quasifit_new_level"
  )
})
