full_model <- y ~ x + z * urban + log(age) + region + plan + offset(log(years))

test_that("RDS and CSV files give the fit in memory", {
  set.seed(1)
  frames <- split_firms(claims())
  expect_as_bound(full_model, frames, data_parts(save_parts(frames)))

  files <- save_parts(frames, function(x, f) write.csv(x, f, row.names = FALSE))
  frames <- lapply(files, read.csv)
  expect_as_bound(full_model, frames, data_parts(files, read.csv))
  skip_if_not_installed("data.table")
  expect_as_bound(full_model, frames, data_parts(files, data.table::fread))
})

test_that("queries of a database give the fit in memory", {
  skip_if_not_installed("RSQLite")
  set.seed(2)
  db <- DBI::dbConnect(RSQLite::SQLite(), withr::local_tempfile())
  withr::defer(DBI::dbDisconnect(db))
  DBI::dbWriteTable(db, "claims", claims())
  read <- function(region) {
    DBI::dbGetQuery(db, "SELECT * FROM claims WHERE region = ?", list(region))
  }
  regions <- c("west", "nowhere", "north", "east", "south")
  expect_as_bound(full_model, lapply(regions, read), data_parts(regions, read))
})

test_that("other families and arguments give the fit in memory", {
  set.seed(3)
  frames <- split_firms(claims())
  expect_as_bound(y ~ ., frames)
  expect_as_bound(y ~ 0 + x, frames, weights = w, subset = age > 30)
  expect_as_bound(y ~ x + plan, frames, contrasts = list(plan = "contr.sum"))
  expect_as_bound(y ~ x + I(2 * x) + ordered(region), frames, offset = z)
  expect_as_bound(cbind(y, age) ~ z, frames, family = quasibinomial("probit"))
  expect_as_bound(plan ~ z, frames, family = binomial, penalty = "jeffreys")
  expect_as_bound(years ~ x * region, frames, family = Gamma)
  expect_as_bound(years ~ x + z, frames, family = gaussian)
  expect_as_bound(y ~ z, frames, family = quasi_negbin())
  expect_as_bound(y ~ z, frames, family = quasi_family(function(mu) mu^1.3))
})

test_that("any split of the rows gives the same fit", {
  set.seed(4)
  data <- claims(200)
  data$x[sample(200, 20)] <- NA
  data <- data[order(data$region, data$urban), ]
  for (run in 1:10) {
    ends <- sort(sample(0:200, sample(12, 1), TRUE))
    frames <- split(data, factor(findInterval(1:200, ends), 0:length(ends)))
    expect_as_bound(full_model, unname(frames), weights = w)
  }
})

test_that("separation is judged on the whole data", {
  set.seed(5)
  data <- claims()
  data$y[data$region == "south"] <- 0
  data$y[data$region == "west" & data$firm < 40] <- 0
  frames <- split_firms(data)
  suppressWarnings(expect_as_bound(y ~ x + region, frames))
  expect_warning(
    qglm(y ~ x + region, quasipoisson, in_parts(frames)),
    "for regionsouth\\.",
    class = "quasifit_separation"
  )
})

test_that("methods give what they give in memory, or say why not", {
  set.seed(6)
  data <- claims()
  environment(full_model) <- environment()
  parts <- data_parts(save_parts(split_firms(data)))
  fit <- qglm(full_model, quasipoisson, parts)
  whole <- qglm(full_model, quasipoisson, data)
  expect_same <- function(method, ...) {
    expect_equal(method(fit, ...), method(whole, ...), tolerance = 1e-10)
  }
  expect_same(function(fit) coef(summary(fit)))
  expect_same(nobs)
  expect_same(anova, test = "F")
  expect_same(drop1, test = "F")
  expect_same(predict, data[1:9, ], type = "response", se.fit = TRUE)
  for (type in c("HC0", "HC1", "HC2", "HC3")) {
    expect_same(vcov, type = type)
  }
  for (type in c("CR0", "CR2", "CR3")) {
    expect_same(vcov, type = type, cluster = ~firm)
  }
  for (method in c(residuals, fitted, hatvalues, predict, model.matrix)) {
    expect_error(method(fit), "in parts", class = "quasifit_needs_rows")
  }
})

test_that("levels are those of the parts bound together", {
  set.seed(7)
  part <- function(g, x = runif(24)) {
    data.frame(g = rep(g, length.out = 24), x, y = rpois(24, 9))
  }
  own <- function(...) factor(c(...), c(...))
  expect_as_bound(y ~ g, list(part(c("m", "z")), part(c("a", "m"))))
  expect_as_bound(y ~ g, list(part(own("z", "m")), part(own("b", "a", "m"))))
  expect_as_bound(y ~ g, list(part(own("z", "m")), part(c("b", "a"))))
  expect_as_bound(y ~ g, list(part("z"), part(own("m", "a"))))
  expect_as_bound(y ~ g, list(part(own("u", "z")[2]), part(own("a", "u"))))
  expect_as_bound(y ~ factor(g), list(part(c(10, 9)), part(c(100, 2))))
  expect_as_bound(
    y ~ x + g,
    list(part(own("z", "unused", "a"), NA), part(own("a", "z")))
  )
  expect_as_bound(
    y ~ interaction(g, x > 0.5),
    list(part("q"), part(c("p", "r")))
  )
  expect_as_bound(
    g ~ x,
    list(part(own("no")), part(own("yes"))),
    family = binomial
  )
})

test_that("a text column that the model leaves out may have any values", {
  set.seed(8)
  data <- data.frame(id = paste0("id", 1:10100), x = runif(10100), y = 1:10100)
  expect_as_bound(y ~ . - id, list(data[1:50, ], data[-(1:50), ]))
  expect_error(
    qglm(y ~ id, data = in_parts(list(data))),
    "part 1: `id` has 10100 levels",
    class = "quasifit_too_large"
  )
})

test_that("terms with fixed constants are computed part by part", {
  skip_if_not_installed("splines")
  set.seed(9)
  frames <- split_firms(claims())
  settings <- list(centre = 10)
  bend <- function(x) pmax(x - settings$centre, 0)
  expect_as_bound(y ~ poly(x, 2, raw = TRUE) + scale(age, 50, 10), frames)
  expect_as_bound(y ~ splines::ns(z, knots = 0.5, Boundary.knots = 0:1), frames)
  expect_as_bound(y ~ bend(x) + cut(age, c(0, 30, 50, 99)), frames)
  expect_as_bound(y ~ relevel(plan, "gold") + I(region == "west"), frames)
})

test_that("terms that depend on the other rows are refused by name", {
  set.seed(10)
  data <- claims(2000)
  data$z[777] <- NA
  centre <- function(x) x - mean(x)
  terms <- expression(
    poly(x, 2),
    scale(x),
    splines::ns(x, 3),
    splines::bs(x, 4),
    centre(x),
    I(x / max(x)),
    cut(x, 3),
    rank(x),
    cumsum(x),
    I(x > median(x)),
    ave(x, firm),
    duplicated(firm),
    as.integer(factor(region)),
    pmin(x, quantile(x, 0.999)),
    ifelse(is.na(z), mean(z, na.rm = TRUE), z)
  )
  for (term in terms) {
    expect_error(
      qglm(eval(bquote(y ~ .(term))), poisson, in_parts(split_firms(data))),
      deparse1(term),
      fixed = TRUE,
      class = "quasifit_data_dependent_term"
    )
  }
  refused <- function(...) {
    expect_error(qglm(...), class = "quasifit_data_dependent_term")
  }
  single_rows <- in_parts(unname(split(data[1:9, ], 1:9)))
  refused(y ~ cumsum(x), poisson, single_rows)
  refused(y ~ ave(x, region), poisson, single_rows)
  blank <- in_parts(list(data[1:50, ], transform(data[51:99, ], z = NA)))
  refused(y ~ ifelse(is.na(z), mean(z, na.rm = TRUE), z), poisson, blank)
  expect_error(
    qglm(y ~ x, poisson, blank, subset = age == max(age)),
    class = "quasifit_data_dependent_term"
  )
})

test_that("empty parts and columns with no values are fine", {
  set.seed(11)
  frames <- split_firms(claims())
  frames[[1]]$region <- NA
  frames[[3]]$age <- NA
  frames <- c(list(frames[[2]][0, ], NULL), frames, list(data.frame()))
  expect_as_bound(y ~ x + region + age, frames)
  expect_as_bound(y ~ x + cut(age, c(0, 40, 99)), frames)
  expect_as_bound(y ~ x + is.na(age), frames)
  expect_error(
    qglm(y ~ age, poisson, in_parts(frames), na.action = na.fail),
    "part 5: .*missing values",
    class = "quasifit_bad_data"
  )
  expect_error(
    qglm(y ~ x, poisson, in_parts(frames[1:2])),
    class = "quasifit_bad_data"
  )
})

test_that("a faulty part is named", {
  set.seed(12)
  frames <- setNames(split_firms(claims()), c("a", "b", "c", "d"))
  expect_named_fault <- function(change, message, formula = y ~ x + region) {
    frames$c <- change(frames$c)
    expect_error(
      qglm(formula, poisson, in_parts(frames)),
      message,
      class = "quasifit_error"
    )
  }
  third <- "part 3 \\(\"c\"\\)"
  expect_named_fault(
    function(part) transform(part, x = format(x)),
    paste("`x` is numeric in part 1 .*, but text in", third)
  )
  expect_named_fault(
    function(part) transform(part, region = 1),
    paste("`region` is text in part 1 .*, but numeric in", third)
  )
  expect_named_fault(function(part) part[-1], paste0(third, ".*`x`"))
  expect_named_fault(function(part) part[-1], third, y ~ .)
  expect_named_fault(function(part) transform(part, y = -y), third)
  expect_named_fault(function(part) transform(part, x = Inf), third)
  expect_named_fault(as.matrix, paste0(third, ".*data frame"))

  # A variable of the same name must not stand in for a missing column.
  z <- 1
  expect_named_fault(function(part) part[-2], third, y ~ I(x * z))

  frames[] <- lapply(frames, transform, t = as.difftime(x, units = "days"))
  expect_named_fault(
    function(part) transform(part, t = as.difftime(x, units = "hours")),
    paste("in hours in", third),
    y ~ t
  )
})

test_that("an unreadable file and a split cluster are named", {
  set.seed(13)
  data <- claims()
  files <- save_parts(split_firms(data))
  writeLines("not RDS", files[2])
  expect_error(
    qglm(y ~ x, poisson, data_parts(files)),
    "part2\"\\): It cannot be read",
    class = "quasifit_bad_part"
  )
  expect_error(
    qgee(y ~ x, poisson, in_parts(split(data, data$urban)), id = firm),
    "parts 1 .*FALSE.*, 2 .*TRUE",
    class = "quasifit_bad_part"
  )
})

test_that("each part is read once, and progress is shown", {
  set.seed(14)
  frames <- split_firms(claims())
  reads <- integer()
  read <- function(k) {
    reads <<- c(reads, k)
    frames[[k]]
  }
  qglm(full_model, quasipoisson, data_parts(1:4, read), vcov = "HC3")
  expect_identical(reads, 1:4)

  skip_on_cran()
  withr::local_options(quasifit.progress = TRUE)
  slow <- function(k) {
    Sys.sleep(if (k == 1) 2.05 else 0)
    frames[[k]]
  }
  expect_match(
    capture_messages(qglm(y ~ x, poisson, data_parts(1:4, slow)))[1],
    "reading part 2 of 4"
  )
})

test_that("no file is left after a fit, an error or an interrupt", {
  set.seed(15)
  frames <- split_firms(claims())
  before <- temporary_files()
  fit_until <- function(trouble) {
    read <- function(k) {
      if (k == 3) {
        expect_length(setdiff(temporary_files(), before), 1)
        trouble()
      }
      frames[[k]]
    }
    qglm(y ~ x, poisson, data_parts(1:4, read))
  }
  fit_until(list)
  expect_identical(temporary_files(), before)
  expect_error(fit_until(function() stop("disk on fire")), "disk on fire")
  expect_identical(temporary_files(), before)

  skip_on_os("windows")
  skip_on_cran()
  expect_true(was_interrupted(fit_until(function() {
    interrupt_process()
    Sys.sleep(5)
  })))
  expect_identical(temporary_files(), before)
})

test_that("data_parts() checks its arguments and prints", {
  bad <- function(...) {
    expect_error(data_parts(...), class = "quasifit_bad_argument")
  }
  bad(character())
  bad(cars)
  bad("a.rds", "readRDS")
  bad("a.rds", cluster = 2)
  expect_output(print(data_parts(c("a.rds", "b.rds"))), "2 parts: .*b.rds")
})

test_that("arguments that ask for nothing are passed over", {
  set.seed(16)
  data <- claims()
  parts <- in_parts(split_firms(data))
  wrapper <- function(data, given = NULL, weighted = FALSE) {
    coef(qglm(y ~ x, poisson, data, if (weighted) w, TRUE, offset = given))
  }
  expect_equal(wrapper(parts), wrapper(data), tolerance = 1e-10)
  gee <- function(data) {
    coef(qgee(y ~ x, poisson, data, id = firm, waves = NULL))
  }
  expect_equal(gee(parts), gee(data), tolerance = 1e-10)
})

test_that("row numbers and filled-in values are refused", {
  set.seed(17)
  frames <- split_firms(claims())
  frames[[2]]$x[1:9] <- NA
  expect_error(
    qglm(y ~ x, poisson, in_parts(frames), subset = age),
    "row numbers",
    class = "quasifit_data_dependent_term"
  )
  fill <- function(frame) {
    frame$x[is.na(frame$x)] <- mean(frame$x, na.rm = TRUE)
    frame
  }
  expect_error(
    qglm(y ~ x, poisson, in_parts(frames), na.action = fill),
    "part 2: `na.action` changes values",
    class = "quasifit_data_dependent_term"
  )
  expect_as_bound(y ~ x + plan, frames, na.action = function(x) na.omit(x))
})
