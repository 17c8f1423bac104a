# The sets, of those given, that are significant and hold no other that is.
minimal_sets <- function(sets, p, weights) {
  significant <- Filter(function(s) plain_hmp_p(p, s, weights) <= 0.05, sets)
  unique(Filter(
    function(set) {
      !any(vapply(
        significant,
        function(other) {
          length(other) < length(set) && all(other %in% set)
        },
        NA
      ))
    },
    significant
  ))
}

set_keys <- function(sets) {
  sort(vapply(unname(sets), function(set) toString(sort(set)), ""))
}

test_that("the free search equals brute force", {
  withr::local_seed(1)
  subsets <- lapply(1:63, function(bits) which(intToBits(bits) > 0))
  for (i in 1:15) {
    p <- runif(6, 0.002, 0.05)
    w <- runif(6, 1, 2)
    left <- minimal_sets(subsets, p, w)
    for (set in hmp_search(p, weights = w)$members) {
      expect_true(set_keys(list(set)) %in% set_keys(left))
      expect_length(set, min(lengths(left)))
      left <- Filter(function(other) !any(other %in% set), left)
    }
    expect_length(left, 0)
  }
})

test_that("the free search sorts as far as it must, and keeps ties", {
  withr::local_seed(1)
  p <- runif(5e4, 0.01, 0.03)
  needed <- which(cumsum(1 / sort(p)) >= 5e4 / hmp_critical(0.05, 5e4))[1]
  expect_equal(tidy(hmp_search(p))$n, needed)
  tie <- hmp_search(c(0.005, rep(1, 9)), calibration = "direct")
  expect_identical(tie$members, list("1" = 1L))
})

test_that("searches of hierarchies equal brute force", {
  withr::local_seed(2)
  for (i in 1:20) {
    p <- runif(12, 0.03, 0.3)^2
    w <- runif(12, 1, 2)
    labels <- data.frame(
      a = sample(3, 12, TRUE),
      b = sample(c(1, 2, NA), 12, TRUE)
    )
    nodes <- c(list(1:12), split(1:12, labels$a), split(1:12, labels))
    expect_identical(
      set_keys(hmp_search(p, weights = w, hierarchy = labels)$members),
      set_keys(minimal_sets(nodes, p, w))
    )
    tree <- hclust(dist(setNames(runif(12), letters[1:12])))
    nodes <- unique(do.call(
      c,
      lapply(1:12, function(k) {
        unname(split(1:12, cutree(tree, k)))
      })
    ))
    found <- hmp_search(
      setNames(p, letters[1:12])[12:1],
      weights = rev(w),
      hierarchy = tree
    )
    expect_identical(
      set_keys(lapply(found$members, function(set) 13L - set)),
      set_keys(minimal_sets(nodes, p, w))
    )
  }
})

test_that("the search for intervals equals brute force", {
  withr::local_seed(3)
  ends <- expand.grid(start = 1:8, end = 1:8, chromosome = 1:2)
  ends <- ends[ends$start <= ends$end, ]
  for (i in 1:15) {
    p <- runif(14, 0.04, 0.2)^2
    at <- sample(8, 14, TRUE)
    on <- sample(2, 14, TRUE)
    inside <- function(rows) {
      Map(
        function(a, b, k) which(at >= a & at <= b & on == k),
        rows$start,
        rows$end,
        rows$chromosome
      )
    }
    expected <- minimal_sets(inside(ends), p, rep(1, 14))
    every <- hmp_search(p, position = at, chromosome = on, overlap = TRUE)
    expect_identical(set_keys(inside(tidy(every))), set_keys(expected))
    rank <- order(
      vapply(expected, function(set) diff(range(at[set])), 0),
      vapply(expected, plain_hmp_p, 0, p = p)
    )
    apart <- list()
    for (set in expected[rank]) {
      if (!any(set %in% unlist(apart))) apart <- c(apart, list(set))
    }
    found <- hmp_search(p, position = at, chromosome = on)
    expect_identical(set_keys(found$members), set_keys(apart))
  }
})

test_that("a search that finds nothing has no rows", {
  p <- c(0.5, NA, 0.9)
  for (how in list(NULL, list(position = 1:3), list(hierarchy = 1:3))) {
    found <- do.call(hmp_search, c(list(p, na.rm = TRUE), how))
    expect_identical(nrow(tidy(found)), 0L)
    expect_output(print(found), "found 0")
  }
})

test_that("a hierarchy may be a dendrogram, or partly named", {
  p <- c(a = 0.001, b = 0.3, c = 0.008, d = 0.009, e = 0.7, f = 0.5)
  tree <- hclust(dist(p))
  for (hierarchy in list(tree, as.dendrogram(tree))) {
    expect_identical(
      hmp_search(p, hierarchy = hierarchy)$members,
      list(a = c(a = 1L), "c and 1 more" = c(c = 3L, d = 4L))
    )
  }
  found <- hmp_search(p, hierarchy = list(top = rep(1, 6), names(p)))
  expect_identical(tidy(found)$level, "2")
})
