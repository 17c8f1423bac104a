rows <- overdispersed_rows()
fit <- qglm(y ~ x * g + z, quasipoisson, rows, weights = w, offset = o)
oracle <- converged_glm(
  y ~ x * g + z,
  quasipoisson,
  rows,
  weights = w,
  offset = o
)

test_that("sequential tests are glm()'s", {
  expect_numbers(anova(fit), anova(oracle, test = "F"))
  expect_numbers(anova(fit, test = "Chisq"), anova(oracle, test = "Chisq"))
  expect_numbers(
    anova(fit, dispersion = 2),
    anova(oracle, dispersion = 2, test = "Chisq")
  )
  expect_numbers(anova(fit, test = "Rao"), anova(oracle, test = "Rao"), 1e-5)
  counts <- qglm(y ~ x + g, poisson, rows)
  expect_numbers(
    anova(counts),
    anova(converged_glm(y ~ x + g, poisson, rows), test = "Chisq")
  )
})

test_that("tests between fits are glm()'s, in either order", {
  small <- update(fit, . ~ x)
  middle <- update(fit, . ~ x + g)
  peers <- lapply(list(small, middle), function(x) {
    converged_glm(formula(x), quasipoisson, rows, weights = w, offset = o)
  })
  expect_numbers(
    anova(small, middle, fit),
    anova(peers[[1]], peers[[2]], oracle, test = "F")
  )
  expect_numbers(anova(fit, small), anova(oracle, peers[[1]], test = "F"))
})

test_that("the three examples have their reference values", {
  counts <- qglm(count ~ insecticide, quasipoisson, insects)
  expect_close(anova(counts)$F[2], 7.179865, 1e-6)
  expect_close(drop1(counts)$`F value`[2], 7.179865, 1e-6)
  blotch <- qglm(proportion ~ site + variety, quasi_wedderburn(), leaf_blotch)
  expect_close(drop1(blotch)$`F value`[-1], c(27.915942, 17.0332418), 1e-7)
  seeds <- germination_fit()
  expect_close(anova(seeds)$Deviance[4], 3.540662, 1e-6)
  additive <- update(seeds, . ~ seed + extract)
  expect_close(anova(additive, seeds)$Deviance[2], 3.540662, 1e-6)
  expect_close(add1(additive, ~ seed * extract)$`F value`[2], 3.540662, 1e-6)
})

test_that("a drop in an infinite deviance is exact", {
  data <- data.frame(g = gl(2, 5), y = c(0, 1, 2, 0, 3, 8, 5, 0, 12, 9))
  fit <- qglm(y ~ g, quasi_power(2), data)
  quasi <- function(mu) sum(-data$y / mu - log(mu))
  expect_close(
    anova(fit)$Deviance[2],
    2 * (quasi(ave(data$y, data$g)) - quasi(mean(data$y)))
  )
})

test_that("deviance tests hold under separation", {
  fit <- separated_fit()
  rest <- converged_glm(
    y ~ g + x,
    quasipoisson,
    separated_rows,
    subset = g != "b"
  )
  drop <- deviance(converged_glm(y ~ x, quasipoisson, separated_rows)) -
    deviance(rest)
  f <- drop / 2 / summary(rest)$dispersion
  expect_numbers(
    drop1(fit)["g", c("F value", "Pr(>F)")],
    c(f, pf(f, 2, 9, lower.tail = FALSE))
  )
  expect_identical(drop1(fit, test = "Wald")["g", "F value"], NA_real_)
})

# Firth's penalised deviance, least over the coefficients that are not held.
firth_deviance <- function(x, y, held = numeric()) {
  objective <- function(free) {
    mu <- plogis(drop(x %*% c(free, held)))
    -2 *
      sum(dbinom(y, 1, mu, log = TRUE)) -
      log(det(crossprod(x * sqrt(mu * (1 - mu)))))
  }
  optim(
    numeric(ncol(x) - length(held)),
    objective,
    method = "BFGS",
    control = list(reltol = 1e-14)
  )$value
}

test_that("penalised tests and intervals use the larger model's penalty", {
  fit <- qglm(am ~ vs + I(gear > 3), binomial, mtcars, penalty = "jeffreys")
  x <- model.matrix(fit)
  least <- firth_deviance(x, mtcars$am)
  drop <- firth_deviance(x, mtcars$am, 0) - least
  expect_close(drop1(fit)$LRT[3], drop, 1e-6)
  expect_close(anova(fit)$Deviance[3], drop, 1e-6)
  expect_close(anova(update(fit, . ~ vs), fit)$Deviance[2], drop, 1e-6)
  for (end in confint(fit, 3)) {
    expect_close(
      firth_deviance(x, mtcars$am, end) - least,
      qchisq(0.95, 1),
      1e-5
    )
  }
})

test_that("drop1() and add1() use the Pearson dispersion of the larger model", {
  dropped <- drop1(fit)
  peer <- drop1(oracle, test = "Chisq")
  expect_numbers(dropped[1:2], peer[1:2])
  expect_numbers(dropped$`F value` * dropped$Df, peer$`scaled dev.`)
  small <- update(fit, . ~ x)
  added <- add1(small, ~ . + g + z)
  expect_numbers(
    added["g", c("F value", "Pr(>F)")],
    anova(small, update(small, . ~ . + g))[2, 5:6]
  )
  for (family in list(poisson(), gaussian())) {
    expect_numbers(
      drop1(qglm(y ~ x + g, family, rows))$AIC,
      drop1(converged_glm(y ~ x + g, family, rows))$AIC
    )
  }
})

test_that("aliased terms have no degrees of freedom", {
  aliased <- qglm(y ~ x + I(2 * x) + g, quasipoisson, rows)
  peer <- converged_glm(y ~ x + g, quasipoisson, rows)
  expect_identical(anova(aliased)$Df, c(NA, 1, 0, 2))
  expect_close(anova(aliased)$F[c(2, 4)], anova(peer, test = "F")$F[-1])
  expect_identical(drop1(aliased)$Df, c(NA, 0, 0, 2))
})

test_that("step() and stepAIC() minimise QAIC with one c-hat", {
  full <- qglm(y ~ x + g + z + w, quasipoisson, rows)
  subsets <- expand.grid(rep(list(c(FALSE, TRUE)), 4))
  fits <- apply(subsets, 1, function(kept) {
    update(full, reformulate(c("1", labels(terms(full))[kept]), "y"))
  })
  table <- qaic(fits)
  best <- labels(terms(fits[[which.min(table$QAIC)]]))
  backward <- step(full, trace = 0)
  forward <- step(update(full, . ~ 1), formula(full), trace = 0)
  for (found in list(backward, forward)) {
    expect_setequal(labels(terms(found)), best)
    expect_close(tail(found$anova$AIC, 1), min(table$QAIC))
  }
  skip_if_not_installed("MASS")
  found <- MASS::stepAIC(update(full, . ~ z), formula(full), trace = 0)
  expect_close(tail(found$anova$AIC, 1), min(table$QAIC))
})

test_that("qaic() is the scaled Poisson or binomial likelihood", {
  full <- qglm(count ~ insecticide, quasipoisson, insects)
  table <- qaic(null = update(full, . ~ 1), full)
  expect_close(table$QAIC[2], 105.5466155)
  null <- sum(dpois(insects$count, mean(insects$count), log = TRUE))
  expect_close(table$QAIC[1], -2 * null / 3.342855455 + 4)
  expect_close(table$weight[1] / table$weight[2], exp(diff(table$QAIC) / 2))
  expect_identical(table$model, c("null", "count ~ insecticide"))
  expect_output(print(table), "c-hat = 3.343")
  expect_close(
    qaic(germination_fit(quasibinomial()))$logLik,
    logLik(germination_fit(binomial()))
  )
})

test_that("fits that cannot be compared are refused", {
  base <- qglm(y ~ x, quasipoisson, rows)
  expect_error(
    anova(base, update(base, . ~ . + g, subset = -1)),
    class = "quasifit_different_rows"
  )
  expect_error(
    anova(base, update(base, . ~ . + g, family = quasi_power(2))),
    class = "quasifit_different_variances"
  )
  expect_error(anova(base, update(base, . ~ g)), class = "quasifit_not_nested")
  expect_error(anova(base, "F"), class = "quasifit_bad_argument")
  expect_error(
    qaic(update(base, family = quasi_power(1.5))),
    class = "quasifit_no_likelihood"
  )
  expect_error(step(update(base, y / 3 ~ .)), class = "quasifit_no_likelihood")
  expect_error(drop1(base, "g"), class = "quasifit_bad_argument")
  rows$z[3] <- NA
  expect_error(
    add1(qglm(y ~ x, quasipoisson, rows), ~ . + z),
    class = "quasifit_different_rows"
  )
})

test_that("fits in parts give the inference of fits in memory", {
  parts <- data_parts(split(rows, rows$id < "site3"), identity)
  whole <- qglm(y ~ x + g, quasi_power(), rows, weights = w)
  split <- update(whole, data = parts)
  for (method in list(coef, variance_parameter, anova, drop1, extended_ql)) {
    expect_numbers(method(split), method(whole), 1e-6)
  }
  expect_numbers(confint(split, "x"), confint(whole, "x"), 1e-6)
  expect_numbers(add1(split, ~ . + z), add1(whole, ~ . + z), 1e-5)
  expect_equal(vcov(split, type = "HC3"), vcov(whole, type = "HC3"))
  expect_equal(vcov(split, cluster = ~id), vcov(whole, cluster = ~id))
  expect_error(vcov(split, cluster = ~g), class = "quasifit_bad_part")
  expect_error(residuals(split), class = "quasifit_needs_rows")
})

test_that("a smaller model that has no valid means has no test", {
  fit <- qglm(dist ~ 0 + speed + I(speed^2), Gamma, cars)
  table <- anova(fit)
  expect_identical(table$F[2], NA_real_)
  expect_close(table$F[3], drop1(fit)$`F value`[3])
  expect_identical(table$`Resid. Df`, c(50, 49, 48))
  expect_identical(drop1(update(fit, . ~ 0 + speed))$Deviance[2], NaN)
})
