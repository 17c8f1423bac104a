test_that("rows in another order are refused wherever their names are", {
  d <- scan_data()
  ids <- rownames(d$rows) <- rownames(d$v) <- paste0("s", 1:60)
  fit <- lm(size ~ x, d$rows)
  v <- d$v[60:1, ]
  one_stranger <- `rownames<-`(v, replace(rev(ids), 1, "other"))
  genotype <- ifelse(v[, 1] > 0, "AA", "AB")
  for (moved in list(v[, 1], genotype, ~v, ~ w + genotype, one_stranger)) {
    expect_error(collinearity_test(fit, moved), "another order")
  }
  v <- d$v
  expect_same_scan(collinearity_test(fit, ~v), collinearity_test(fit, v))

  # Row numbers that are left over from a subset say nothing of the order.
  rownames(d$rows) <- NULL
  rownames(v) <- 2 * 1:60
  expect_same_scan(
    collinearity_test(lm(size ~ x, d$rows), v),
    collinearity_test(fit, d$v)
  )
})

test_that("lm()'s data are found when its formula was made elsewhere", {
  d <- scan_data()
  model <- size ~ x
  scan <- function(data, candidates) {
    collinearity_test(lm(model, data, subset = x > 0.2), candidates)
  }
  fit <- lm(size ~ x, d$rows, subset = x > 0.2)
  expect_same_scan(scan(d$rows, ~ w + g), collinearity_test(fit, ~ w + g))
  expect_same_scan(scan(d$rows, d$v), collinearity_test(fit, d$v))

  data <- transform(d$rows, w = rev(w))
  expect_error(scan(d$rows, ~w), "either of two objects called `data`")
})

test_that("products of any order have model.matrix()'s names and values", {
  d <- scan_data()
  rows <- transform(d$rows, h = gl(2, 30, labels = c("a", "b")))
  rows$m <- d$v[, 1:2]
  fit <- lm(size ~ x, rows)
  columns <- lapply(c(~ 0 + w, ~ 0 + g:m, ~ 0 + g:m:h), model.matrix, rows)
  expect_equal(
    scan_table(fit, ~ w + g:m + g:m:h),
    scan_table(fit, do.call(cbind, columns))
  )
  spare <- data.frame(g = factor(rows$g, 0:3))
  expect_equal(scan_table(fit, spare), scan_table(fit, rows["g"]))
  expect_error(collinearity_test(fit, matrix("A", 60, 2)), "character matrix")
})
