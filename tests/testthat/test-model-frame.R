test_that("a data frame serves as a formula, as in glm()", {
  expect_equal(coef(qglm(cars)), coef(glm(cars)))
  frame <- model.frame(dist ~ speed, cars)
  expect_equal(coef(qglm(frame)), coef(glm(frame)))
})

test_that("contrasts of a variable that has left the model are dropped", {
  coding <- list(tension = "contr.sum")
  oracle <- coef(glm(breaks ~ wool, poisson, warpbreaks))
  for (data in list(warpbreaks, in_parts(split(warpbreaks, 1:2)))) {
    fit <- qglm(breaks ~ wool + tension, poisson, data, contrasts = coding)
    warnings <- capture_warnings(smaller <- update(fit, . ~ wool))
    expect_length(warnings, 1)
    expect_match(warnings, "no `tension`")
    expect_equal(coef(smaller), oracle)
  }
})

test_that("a model that cannot be read names the cause", {
  bad <- function(call, message) {
    expect_error(call, message, class = "quasifit_error")
  }
  bad(qglm(letters, data = cars), "one string")
  bad(qglm(dist ~ speed, data = cars, na.action = nrow), "`na.action`")
  bad(qglm(breaks ~ wool, poisson, warpbreaks[0, ]), "no rows")
  bad(qglm(breaks ~ wool, poisson, warpbreaks, contrasts = 1), "`contrasts`")
  bad(qglm_fit(iris[4:5], iris[[1]]), "not numeric: `Species`")
  bad(qglm_fit(matrix("a"), 1), "a character one")
})

test_that("sorting a data.table in place leaves its fits alone", {
  skip_if_not_installed("data.table")
  rows <- data.table::as.data.table(overdispersed_rows())
  fits <- list(
    qglm(y ~ x * z + offset(o), quasipoisson, rows, weights = w),
    qgee(y ~ x * z + offset(o), quasipoisson, rows, weights = w, id = id),
    with(rows, qglm(y ~ x + z, quasipoisson))
  )
  answers <- function() {
    list(
      vcov(fits[[1]], type = "HC3"),
      vcov(fits[[2]], type = "CR0"),
      vcov(fits[[3]], type = "HC3"),
      lapply(fits, residuals)
    )
  }
  before <- answers()
  data.table::setorderv(rows, "x")
  expect_identical(answers(), before)
})
