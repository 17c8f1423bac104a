test_that("levels that the data put in order are refused by name", {
  set.seed(1)
  data <- claims()
  terms <- expression(
    reorder(region, x),
    reorder(region, -z, median),
    reorder(urban, age),
    factor(region, names(sort(table(region)))),
    factor(region, names(sort(-table(region)))),
    relevel(factor(region), names(which.max(table(region))))
  )
  for (frames in list(split_firms(data), split(data, data$region))) {
    for (term in terms) {
      expect_error(
        qglm(eval(bquote(y ~ .(term))), poisson, in_parts(frames)),
        deparse1(term),
        fixed = TRUE,
        class = "quasifit_data_dependent_term"
      )
    }
  }
})

test_that("a level that a part lacks is explained", {
  set.seed(2)
  data <- claims()
  frames <- unname(split(data, data$region))
  expect_error(
    qglm(y ~ relevel(factor(region), "west"), poisson, in_parts(frames)),
    "part 1: .*state them all",
    class = "quasifit_bad_data"
  )
  expect_as_bound(
    y ~ factor(region, c("west", "east", "north", "south")),
    frames
  )
})

test_that("an ordered factor keeps its order, or is refused", {
  set.seed(3)
  frames <- split_firms(transform(claims(), plan = as.ordered(plan)))
  lacking <- droplevels(subset(frames[[1]], plan != "silver"))
  expect_as_bound(y ~ plan, c(frames[-1], list(lacking)))
  expect_error(
    qglm(y ~ plan, poisson, in_parts(c(list(lacking), frames[-1]))),
    "`plan` as gold, bronze, silver",
    class = "quasifit_bad_part"
  )
})

test_that("round codes are the same levels as integers and as doubles", {
  set.seed(4)
  frames <- split_firms(transform(claims(), code = w * 100000L + 50L * urban))
  expect_as_bound(y ~ factor(code), frames)
  frames[[2]]$code <- as.double(frames[[2]]$code)
  expect_as_bound(y ~ factor(code), frames)
})

test_that("a cluster is known again whether its code is integer or double", {
  set.seed(6)
  frames <- split_firms(claims())
  frames[[1]]$firm[1] <- 100000L
  frames[[2]]$firm[1] <- 1e5
  expect_error(
    qgee(y ~ x, poisson, in_parts(frames), id = factor(firm)),
    "100000 has rows in parts 1, 2",
    class = "quasifit_bad_part"
  )
  expect_error(
    qglm(y ~ x, poisson, in_parts(frames), cluster = paste(firm)),
    "100000 has rows in parts 1, 2",
    class = "quasifit_bad_part"
  )
})

test_that("rows that are left out still say what a success is", {
  set.seed(5)
  frames <- split_firms(claims())
  expect_as_bound(
    factor(urban) ~ z,
    frames,
    family = binomial,
    subset = urban,
    penalty = "jeffreys"
  )
  expect_error(
    qglm(region ~ z, binomial, in_parts(frames)),
    "Make classes a factor",
    class = "quasifit_bad_data"
  )
})
