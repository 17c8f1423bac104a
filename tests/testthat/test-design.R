test_that("designs equal model.matrix()'s", {
  set.seed(1)
  n <- 60
  data <- data.frame(
    y = rnorm(n),
    x = rnorm(n),
    i = sample(9, n, TRUE),
    flag = runif(n) > 0.5,
    g = sample(gl(5, 12)),
    text = sample(c("u", "v", "w"), n, TRUE),
    rank = sample(gl(4, 15, ordered = TRUE)),
    day = as.Date("2020-01-01") + 1:n,
    `odd name` = rnorm(n),
    check.names = FALSE
  )
  data$pair <- cbind(rnorm(n), rnorm(n))
  pieces <- c(
    "x",
    "i",
    "flag",
    "g",
    "text",
    "rank",
    "day",
    "`odd name`",
    "pair",
    "poly(x, 2)",
    "I(x^2)"
  )
  contrasts <- list(
    NULL,
    list(g = "contr.sum"),
    list(g = contr.treatment(5, base = 3), text = "contr.SAS")
  )
  for (run in 1:150) {
    terms <- replicate(
      sample(4, 1),
      paste(sample(pieces, sample(3, 1)), collapse = ":")
    )
    frame <- model.frame(
      reformulate(terms, "y", intercept = run %% 3 > 0),
      data
    )
    chosen <- contrasts[[sample(3, 1)]]
    chosen <- if (all(names(chosen) %in% names(frame))) chosen
    expected <- model.matrix(terms(frame), frame, chosen)
    chunk <- design_chunk(terms(frame), frame, chosen)
    expect_equal(
      dense_design(chunk),
      expected,
      ignore_attr = TRUE,
      tolerance = 1e-14
    )
    expect_identical(chunk$names, colnames(expected))
    expect_identical(chunk$assign, attr(expected, "assign"))
    expect_identical(chunk$contrasts, attr(expected, "contrasts"))
  }
})

test_that("missing rows and unused levels are handled as by glm()", {
  data <- transform(iris, Sepal.Width = replace(Sepal.Width, c(60, 120), NA))
  fit <- qglm(
    Species ~ Sepal.Width,
    binomial,
    data,
    subset = Species != "setosa"
  )
  oracle <- converged_glm(
    Species ~ Sepal.Width,
    binomial,
    data,
    subset = Species != "setosa"
  )
  expect_same_fit(fit, oracle)
  expect_identical(fit$na.action, oracle$na.action)
  expect_equal(model.frame(fit), model.frame(oracle), ignore_attr = "terms")
  expect_error(
    update(fit, na.action = na.fail),
    "missing values",
    class = "quasifit_bad_data"
  )
})

test_that("empty and offset-only models fit", {
  data <- along_x(rising_counts)
  fit <- qglm(y ~ 0 + offset(log(x + 2)), poisson, data)
  expect_close(
    deviance(fit),
    deviance(glm(y ~ 0 + offset(log(x + 2)), poisson, data))
  )
  expect_same_fit(
    qglm(y ~ 1, poisson, data),
    converged_glm(y ~ 1, poisson, data)
  )
  expect_same_fit(
    qglm(y ~ 0 + x, poisson, data),
    converged_glm(y ~ 0 + x, poisson, data)
  )
})

test_that("data frames of other kinds, and local variables, work", {
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  fit <- function(data) {
    shift <- 3
    coef(qglm(
      breaks ~ wool + I(as.integer(tension) + shift),
      quasipoisson,
      data
    ))
  }
  expect_identical(fit(tibble::as_tibble(warpbreaks)), fit(warpbreaks))
  expect_identical(fit(data.table::as.data.table(warpbreaks)), fit(warpbreaks))
  expect_identical(fit(as.list(warpbreaks)), fit(warpbreaks))
})

test_that("a sparse matrix gives the fit of the dense one", {
  skip_if_not_installed("Matrix")
  set.seed(2)
  data <- data.frame(
    x = rnorm(900, 100),
    g = gl(30, 30),
    h = sample(gl(9, 100))
  )
  data$block <- factor(as.integer(data$g) %% 3)
  data$y <- rpois(900, 2) * (data$g != 4)
  dense <- model.matrix(~ x + g + h * I(x > 100) + block, data)
  sparse <- Matrix::Matrix(dense, sparse = TRUE)
  fit <- function(x) {
    suppressWarnings(qglm_fit(x, data$y, family = quasipoisson()))
  }
  expect_identical(
    coef(fit(sparse))[c("g4", "block1")],
    c(g4 = -Inf, block1 = NA)
  )
  expect_same_fit(fit(sparse), fit(dense), 1e-10)
  expect_equal(hatvalues(fit(sparse)), hatvalues(fit(dense)), tolerance = 1e-10)
  expect_same_fit(fit(methods::as(sparse, "TsparseMatrix")), fit(dense), 1e-10)
})

test_that("new rows need not have the fit's column of ones or its form", {
  skip_if_not_installed("Matrix")
  fit <- qglm_fit(cbind(1, 100 + 1:12, digits_of_pi), rising_counts)
  new <- rbind(c(0, 1, 0), c(2, 0, -1))
  for (rows in list(new, Matrix::Matrix(new, sparse = TRUE))) {
    predicted <- predict(fit, rows, se.fit = TRUE)
    expect_close(predicted$fit, new %*% coef(fit))
    expect_close(predicted$se.fit^2, diag(new %*% vcov(fit) %*% t(new)))
  }
})

test_that("too many columns are refused before anything is built", {
  data <- data.frame(
    y = 1:20002,
    id = as.character(1:20002),
    g = gl(200, 1, 20002)
  )
  expect_error(
    qglm(y ~ id, data = data),
    "limit is 10000",
    class = "quasifit_too_large"
  )
  expect_error(
    qglm(y ~ g:factor(y %% 199), data = data),
    class = "quasifit_too_large"
  )
})
