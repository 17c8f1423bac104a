# The arguments of every call that a plot makes to one graphics primitive.
drawn <- function(primitive, ...) {
  withr::local_pdf(NULL)
  grDevices::dev.control("enable")
  plot(...)
  calls <- lapply(grDevices::recordPlot()[[1L]], `[[`, 2L)
  lapply(
    Filter(function(call) identical(call[[1L]]$name, primitive), calls),
    function(call) as.list(call)[-1L]
  )
}

drawn_points <- function(...) drawn("C_plotXY", ...)[[2L]][[1L]]

two_chromosomes <- function() {
  p <- replace(rep(0.5, 200), c(3, 150), c(1e-12, 1e-9))
  hmp_windows(p, rep(1001:1100, 2), 10, 10, rep(c("chr1", "chr2"), each = 100))
}

test_that("every kind of result plots, with its sets where they lie", {
  withr::local_pdf(NULL)
  p <- c(0.5, 0, NA, 0.2, 1e-4, 0.9)
  on <- rep(2:1, each = 3)
  scan <- hmp_search(p, position = 1:6, chromosome = on, na.rm = TRUE)
  layout <- manhattan_layout(scan$tests, scan$track)
  places <- match(c(5, 2), scan$track$index)
  expect_equal(manhattan_marks(scan, 0.05, layout)$from, layout$x[places])
  for (result in list(
    scan,
    hmp_test(0.5),
    hmp_test(p, groups = on, na.rm = TRUE),
    hmp_search(p, na.rm = TRUE),
    hmp_windows(p, 6:1, 2:3, na.rm = TRUE)
  )) {
    expect_identical(plot(result), result)
  }
})

test_that("ylim keeps the detail below it, and the lanes above", {
  y <- c(400, seq(0, 9.9, 0.1))
  scan <- hmp_windows(y, rep(1:2, c(1, 100)), 1, 1, scale = "neglog10")
  expect_equal(sort(drawn_points(scan, ylim = c(0, 10))$y), sort(pmin(y, 10)))
  bottoms <- drawn("C_rect", scan, ylim = c(0, 10))[[1L]][[2L]]
  expect_true(all(bottoms > 10 & bottoms < 12))
})

test_that("the axis reaches the smallest p-value", {
  expect_equal(max(drawn("C_axis", two_chromosomes())[[1L]][[2L]]), 12)
})

test_that("one chromosome is shown in its own positions", {
  scan <- two_chromosomes()
  points <- drawn_points(scan, only = "chr2", xlim = c(1045, 1055))
  expect_equal(points$x, 1045:1055)
  expect_equal(max(points$y), 9)
  mark <- drawn("C_rect", scan, only = "chr2", xlim = c(1045, 1055))[[1L]]
  expect_equal(unname(unlist(mark[c(1, 3)])), c(1045, 1051))
  expect_true("1,040" %in% drawn("C_axis", scan, only = "chr2")[[2L]][[3L]])
  genes <- hmp_test(c(1e-5, 1e-4, 0.5), groups = c("a", "b", "b"))
  labels <- drawn("C_text", genes, chromosome = c(1, 2, 2), only = 2)[[1L]]
  expect_identical(labels[[2L]], "b")
})

test_that("lanes are labelled to the left of what is shown", {
  label <- drawn("C_text", two_chromosomes(), xlim = c(1002, 1050))[[1L]]
  expect_equal(label[[1L]]$x, 1002)
  expect_equal(label[[4L]], 2)
})

test_that("arguments that the plot cannot honour are refused", {
  withr::local_pdf(NULL)
  for (extra in list(
    list(chromosome = "chr1"),
    list(only = "chr9"),
    list(col = NULL),
    list(type = "l"),
    list(log = "y"),
    list(ylim = 3)
  )) {
    expect_error(
      do.call(plot, c(list(two_chromosomes()), extra)),
      names(extra),
      class = "quasifit_bad_argument"
    )
  }
})

test_that("long names that start alike keep their own endings", {
  sets <- paste("negative regulation of signalling by", c("NOTCH1", "NOTCH4"))
  expect_identical(
    drawn("C_text", hmp_test(c(1e-4, 1e-5), groups = sets))[[1L]][[2L]],
    paste0("negative regul...ing by ", c("NOTCH1", "NOTCH4"))
  )
})

test_that("whole positions get whole ticks", {
  expect_equal(drawn("C_axis", hmp_test(1:3 / 4))[[2L]][[2L]], 1:3)
})
