test_that("mistakes in real data are named, with their remedy", {
  p <- c(a = 0.1, b = 0.2, c = 0.3, c = 0.4)
  refused <- function(call, text) {
    expect_error(call, text, class = "quasifit_error", fixed = TRUE)
  }
  refused(hmp_test(p, groups = list(c(1, 1, 2, 2), c(1, 2, 1, 2))), "labels")
  refused(hmp_test(p, groups = list(gene = c("x", "x", "y", "y"))), "labels")
  refused(hmp_test(p, groups = list(s = sum)), "must be a vector")
  refused(hmp_test(p, groups = list(s = c("a", "z"))), "intersect")
  refused(hmp_test(p, groups = list(s = "c")), "more than once")
  refused(hmp_test(unname(p), groups = list(s = "a")), "no names")
  refused(hmp_test(data.frame(p = 0.1)), "one column")
  refused(hmp_test(c(0.5, 1 + 2e-16)), "1 + 2.2e-16")
  refused(rlandau(2, NULL), "`location`")
})

test_that("sets find their members, once each", {
  accent <- c("\u00e9", iconv("\u00e9", "UTF-8", "latin1"))
  p <- setNames(1:4 / 10, c("a", accent[1], NA, "d"))
  sets <- list(x = c("d", accent), c(4, 1, 4), y = factor("a"), z = NULL)
  found <- tidy(hmp_test(p, groups = sets))
  expect_identical(found$group, c("x", "2", "y", "z"))
  expect_equal(found$hmp, c(hmp(p[c(2, 4)]), hmp(p[c(1, 4)]), 0.1, NA))
  expect_error(hmp_test(p, groups = list(NA_character_)), "Set `1`")
})

test_that("64-bit identifiers keep their groups apart", {
  skip_if_not_installed("bit64")
  ids <- bit64::as.integer64(c(-1, 0, NA, 5, 5))
  found <- tidy(hmp_test(1:5 / 10, groups = ids))
  expect_identical(found$group, c("-1", "0", "5"))
  expect_identical(found$n, c(1L, 1L, 2L))
})

test_that("a named L keeps its own name out of the result", {
  expect_identical(hmp_test(0.1, L = c(n = 10))$parameter, c(L = 10))
})

test_that("no repeated name is matched, however many there are", {
  withr::local_seed(1)
  known <- paste0("rs", sample(2000, 4000, TRUE))
  expect_identical(
    is.na(match_unique(known, known)),
    known %in% known[duplicated(known)]
  )
})

test_that("a family size that is given counts the missing values", {
  p <- c(0.01, NA, 0.2)
  expect_identical(hmp_test(p, na.rm = TRUE)$parameter, c(L = 2L))
  for (weights in list(NULL, c(0.5, 0.3, 0.2))) {
    expect_equal(
      hmp_test(p, weights, L = 3, na.rm = TRUE)$p.value,
      plain_hmp_p(p, c(1, 3), if (is.null(weights)) rep(1, 3) else weights)
    )
  }
})

test_that("a test with a blank name goes by its number", {
  p <- setNames(c(0.5, 1e-3, 1e-4, 1e-5), c("a", "", NA, "d"))
  expect_identical(
    hmp_search(p)$members,
    list(d = c(d = 4L), "3" = c("3" = 3L), "2" = c("2" = 2L))
  )
  expect_identical(summary(hmp_test(p))$leaders$test, c("d", "3", "2", "a"))
})

test_that("numeric identifiers and lists of widths are explained", {
  p <- c("7157" = 0.1, "672" = 0.2)
  expect_error(hmp_test(p, groups = list(s = 672)), "as.character")
  expect_error(
    hmp_windows(p, 1:2, data.frame(width = 2)),
    "`width`",
    class = "quasifit_bad_argument"
  )
})
