test_that("every form of a binomial response gives one fit", {
  cells <- data.frame(x = 1:5, s = c(1, 2, 4, 3, 0), f = c(5, 3, 2, 1, 0))
  single <- data.frame(
    x = rep(c(cells$x, cells$x), c(cells$s, cells$f)),
    y = rep(c(TRUE, FALSE), c(sum(cells$s), sum(cells$f)))
  )
  oracle <- converged_glm(cbind(s, f) ~ x, binomial, cells)
  paired <- qglm(cbind(s, f) ~ x, binomial, cells)
  expect_same_fit(paired, oracle)
  expect_close(AIC(paired), AIC(oracle))
  expect_close(
    AIC(qglm(cbind(s, f) ~ x, binomial, cells, weights = x)),
    AIC(converged_glm(cbind(s, f) ~ x, binomial, cells, weights = x))
  )
  fits <- list(
    qglm(s / (s + f) ~ x, "binomial", cells, weights = s + f),
    qglm(y ~ x, binomial, single),
    qglm(as.integer(y) ~ x, binomial, single),
    qglm(factor(y, labels = c("no", "yes")) ~ x, binomial, single)
  )
  for (fit in fits) {
    expect_estimates(fit, coef(oracle), standard_errors(oracle))
  }
})

test_that("the methods agree with glm()'s", {
  fit <- qglm(breaks ~ wool * tension, quasipoisson, warpbreaks, x = TRUE)
  oracle <- converged_glm(breaks ~ wool * tension, quasipoisson, warpbreaks)
  expect_s3_class(fit, c("qglm", "glm", "lm"), exact = TRUE)
  expect_equal(coef(summary(fit)), coef(summary(oracle)), tolerance = 1e-8)
  for (type in c("deviance", "pearson", "working", "response", "partial")) {
    expect_equal(
      residuals(fit, type),
      residuals(oracle, type),
      tolerance = 1e-8
    )
  }
  for (type in c("link", "response")) {
    for (new in list(NULL, warpbreaks[c(1, 30, 54), ])) {
      expect_equal(
        predict(fit, new, type, se.fit = TRUE)[1:3],
        predict(oracle, new, type, se.fit = TRUE),
        tolerance = 1e-8
      )
    }
  }
  expect_same_fit(
    update(fit, . ~ . - wool:tension),
    converged_glm(breaks ~ wool + tension, quasipoisson, warpbreaks)
  )
  expect_identical(fit$x, model.matrix(oracle))
  expect_equal(fit$R, oracle$R, tolerance = 1e-8)
  expect_equal(fit$effects, oracle$effects, tolerance = 1e-8)
  expect_identical(nobs(fit), 54L)
  expect_output(print(summary(fit)), "t value.*Pearson")
  expect_output(
    print(summary(qglm(am ~ wt, quasibinomial, mtcars))),
    "response is 0/1"
  )
})

test_that("qglm_fit() serves as glm()'s method", {
  fit <- glm(carb ~ wt + offset(log(gear)), poisson, mtcars, method = qglm_fit)
  expect_s3_class(fit, "qglm")
  expect_same_fit(
    fit,
    converged_glm(carb ~ wt + offset(log(gear)), poisson, mtcars)
  )
  expect_identical(
    coef(glm(
      am ~ wt,
      binomial,
      mtcars,
      method = qglm_fit,
      penalty = "jeffreys"
    )),
    coef(qglm(am ~ wt, binomial, mtcars, penalty = "jeffreys"))
  )
})

test_that("a fit from glm(method = qglm_fit) knows its terms", {
  formula <- carb ~ wt + factor(gear) + offset(log(cyl))
  fit <- glm(formula, poisson, mtcars, method = qglm_fit)
  oracle <- converged_glm(formula, poisson, mtcars)
  expect_close(as.matrix(anova(fit)[1:4]), as.matrix(anova(oracle)[1:4]))
  expect_close(drop1(fit)$Deviance, drop1(oracle)$Deviance)
  for (new in list(NULL, mtcars[1:3, ])) {
    expect_close(predict(fit, new, "terms"), predict(oracle, new, "terms"))
  }
})

test_that("arguments are taken in the forms that glm() takes", {
  expected <- coef(qglm(am ~ wt, binomial, mtcars))
  expect_same <- function(...) {
    expect_close(coef(qglm(am ~ wt, binomial, mtcars, ...)), expected)
  }
  for (method in list(glm.fit, qglm_fit, "glm.fit", "qglm_fit")) {
    expect_same(method = method)
  }
  expect_same(control = list(eps = 1e-12, trace = 0))
  expect_identical(
    qglm(am ~ wt, binomial, mtcars, eps = 1e-6)$control,
    glm.control(1e-6, 100L)
  )
  expect_same(mustart = rep(2, 32))
  expect_same(weights = as.difftime(rep(2, 32), units = "days"))
  expect_close(
    coef(qglm_fit(cbind(1, mtcars$wt), mtcars["am"], family = binomial)),
    expected
  )
})

test_that("bad data get an error that names the cause and the rows", {
  expect_bad <- function(change, pattern, family = poisson, ...) {
    data <- modifyList(along_x(rising_counts, w = 1, o = 0), change)
    expect_error(
      qglm(y ~ x, family, data, weights = w, offset = o, ...),
      pattern,
      class = "quasifit_bad_data"
    )
  }
  spoil <- function(value) replace(rising_counts, c(4, 9), value)
  expect_bad(list(x = spoil(Inf)), "Predictors \\(x\\).*infinite in rows 4, 9")
  expect_bad(list(x = spoil(NA)), "missing.*rows 4, 9", na.action = na.pass)
  expect_bad(list(y = spoil(Inf)), "response.*infinite in rows 4, 9")
  expect_bad(list(y = spoil(-1)), "not negative.*rows 4, 9")
  expect_bad(list(y = spoil(0)), "positive.*rows 4, 9", Gamma)
  expect_bad(list(), "between 0 and 1.*rows 1, 2, 3, 4, 5 and 7 more", binomial)
  expect_bad(list(w = spoil(-1)), "`weights` are negative in rows 4, 9")
  expect_bad(list(w = spoil(Inf)), "`weights` are missing or infinite")
  expect_bad(list(o = spoil(-Inf)), "offset.*rows 4, 9")
  expect_bad(list(w = numeric(12)), "no rows")
  expect_bad(list(y = NA), "no rows")
  expect_bad(list(y = letters[1:12]), "response must be numeric.*factor")
  expect_bad(list(y = diag(12)), "response has 12 columns")
  expect_bad(list(y = gl(2, 6)), "family for proportions")
  expect_bad(list(x = "a"), "`x` needs at least two levels")
  expect_error(
    qglm_fit(diag(3), 1:4),
    "each of the 3 rows, but has 4",
    class = "quasifit_bad_data"
  )
  expect_error(
    qglm(dist ~ speed, data = cars, weights = 1:3),
    "lengths differ",
    class = "quasifit_bad_data"
  )
  expect_warning(
    qglm(dist / 7 ~ speed, poisson, cars),
    class = "quasifit_not_counts"
  )
})

test_that("bad arguments are named", {
  expect_bad <- function(pattern, ...) {
    expect_error(
      qglm(dist ~ speed, data = cars, ...),
      pattern,
      class = "quasifit_bad_argument"
    )
  }
  expect_bad("`family`", family = "poison")
  expect_bad("`start` must be 2 numbers", start = 1)
  expect_bad("`penalty`", penalty = "ridge")
  expect_bad("`delta`", penalty = "jeffreys", delta = 2)
  expect_bad("`maxit`", maxit = 0)
  expect_bad("`control` must be a list", control = 5)
  expect_bad("`maxit` must go inside", control = list(), maxit = 5)
  expect_bad("`trace`", trace = "yes")
  expect_bad("`method`", method = "brglmFit")
  expect_bad("as `data =`", family = cars)
  expect_bad("`famly`", famly = poisson)
  expect_error(qglm_fit("a", 1), "`x`", class = "quasifit_bad_argument")
})

test_that("a fit that did not converge is an error with the last iterate", {
  error <- expect_error(
    qglm(am ~ wt, binomial, mtcars, maxit = 2),
    class = "quasifit_not_converged"
  )
  expect_named(error$coefficients, c("(Intercept)", "wt"))
  expect_equal(
    coef(qglm(am ~ wt, binomial, mtcars, start = error$coefficients)),
    coef(qglm(am ~ wt, binomial, mtcars))
  )
  expect_error(
    qglm(y ~ 0 + I(x - 5), Gamma("identity"), along_x(rising_counts)),
    class = "quasifit_no_valid_start"
  )
})

test_that("a fit with no solution says why", {
  # The second group's mean is negative, which a log link cannot reach.
  data <- data.frame(g = gl(2, 3), y = c(2, 3, 4, -0.5, 0.2, -0.1))
  expect_error(
    qglm(y ~ g, gaussian("log"), data),
    "no finite estimate for g2",
    class = "quasifit_not_converged"
  )
  expect_error(
    qglm(
      y ~ x,
      poisson("identity"),
      along_x(c(0, 0, 1, 2, 8, 9)),
      penalty = "jeffreys"
    ),
    "identity link the penalty",
    class = "quasifit_not_converged"
  )
})

test_that("the user's objects are left as they were", {
  x <- cbind(1, 1:12)
  y <- setNames(rising_counts, letters[1:12])
  weights <- rep(2, 12)
  family <- quasipoisson()
  before <- serialize(list(x, y, weights, names(family)), NULL)
  qglm_fit(x, y, weights, family = family)
  expect_identical(serialize(list(x, y, weights, names(family)), NULL), before)
})
