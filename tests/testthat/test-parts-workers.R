# Real workers on this machine, started and stopped by each test.

local_workers <- function(kind, env = parent.frame()) {
  skip_on_cran()
  libraries <- paste(.libPaths(), collapse = .Platform$path.sep)
  withr::local_envvar(R_LIBS = libraries)
  if (kind == "mirai") {
    return(local_daemons(env))
  }
  withr::local_options(socketOptions = "no-delay")
  cluster <- parallel::makeCluster(2, master = "127.0.0.1")
  stop_node <- function(k) {
    tryCatch(
      parallel::stopCluster(cluster[k]),
      error = function(e) close(cluster[[k]]$con)
    )
  }
  withr::defer(lapply(1:2, stop_node), env)
  cluster
}

local_daemons <- function(env) {
  skip_if_not_installed("mirai")
  capture_output(cluster <- mirai::make_cluster(2, "tcp://127.0.0.1:0"))
  withr::defer(mirai::stop_cluster(cluster), env)
  mirai::launch_local(2, .compute = attr(cluster, "id"))
  deadline <- Sys.time() + 60
  while (mirai::status(cluster)$connections < 2 && Sys.time() < deadline) {
    Sys.sleep(0.05)
  }
  cluster
}

# Without the test's own frame, which holds the data and the cluster.
portable <- function(f, ...) {
  `environment<-`(f, list2env(list(...), parent = globalenv()))
}

expect_clean <- function(cluster) {
  held <- parallel::clusterEvalQ(cluster, {
    c(
      ls(asNamespace("quasifit")$shelves),
      ls(asNamespace("quasifit")$last_visits),
      setdiff(ls(globalenv()), c("data", "node")), # mirai's own
      list.files(tempdir())
    )
  })
  expect_identical(held, rep(list(character()), length(cluster)))
}

end_process <- portable(function(pid = Sys.getpid()) {
  tools::pskill(pid, tools::SIGTERM)
  Sys.sleep(0.3)
})

for (kind in c("socket", "mirai")) {
  test_that(paste(kind, "workers give the fit in memory, and stay usable"), {
    cluster <- local_workers(kind)
    set.seed(1)
    data <- claims()
    frames <- c(split_firms(data, 5), list(data[0, ]))
    files <- save_parts(frames)
    parts <- data_parts(files, cluster = cluster)
    settings <- list(centre = 10)
    bend <- portable(function(x, at) pmax(x - at, 0))
    formula <- y ~ bend(x, settings$centre) + region * urban + plan
    expect_as_bound(formula, frames, parts, weights = w)
    expect_as_bound(y ~ x, frames[1], data_parts(files[1], cluster = cluster))
    expect_as_bound(y ~ x, frames, parts, vcov = "CR2", cluster = firm)
    withr::with_options(
      list(contrasts = c("contr.sum", "contr.poly")),
      expect_as_bound(y ~ region, frames, parts)
    )
    expect_equal(
      anova(qglm(formula, quasipoisson, parts)),
      anova(qglm(formula, quasipoisson, data)),
      tolerance = 1e-10
    )
    gee <- function(data) {
      vcov(qgee(y ~ x, poisson, data, id = firm, corstr = "exchangeable"))
    }
    expect_equal(gee(parts), gee(data), tolerance = 1e-10)
    expect_clean(cluster)

    writeLines("not RDS", files[3])
    expect_error(
      qglm(y ~ x, poisson, parts),
      "part3\"\\): It cannot be read",
      class = "quasifit_bad_part"
    )
    expect_clean(cluster)
    noisy <- portable(function(file) {
      warning("odd line")
      readRDS(file)
    })
    expect_warning(
      qglm(y ~ x, poisson, data_parts(files[1], noisy, cluster)),
      "part1\"\\): odd line"
    )
  })

  test_that(paste(kind, "workers are left clean by an interrupt"), {
    skip_on_os("windows")
    cluster <- local_workers(kind)
    set.seed(2)
    frames <- split_firms(claims())
    files <- save_parts(frames)
    # Ctrl-C in a terminal reaches the workers too.
    for (also_worker in c(FALSE, TRUE)) {
      read <- function(file) {
        if (endsWith(file, "3")) {
          tools::pskill(c(caller, if (also_worker) Sys.getpid()), tools::SIGINT)
          Sys.sleep(1.2)
        }
        readRDS(file)
      }
      read <- portable(read, caller = Sys.getpid(), also_worker = also_worker)
      expect_true(was_interrupted({
        qglm(y ~ x, poisson, data_parts(files, read, cluster))
      }))
      expect_clean(cluster)
      expect_as_bound(y ~ x, frames, data_parts(files, cluster = cluster))
    }
  })

  test_that(paste("a", kind, "worker that dies while reading is reported"), {
    cluster <- local_workers(kind)
    files <- save_parts(split_firms(claims()))
    read <- portable(end_process = end_process, function(file) {
      if (endsWith(file, "4")) {
        end_process()
      }
      readRDS(file)
    })
    error <- expect_error(
      qglm(y ~ x, poisson, data_parts(files, read, cluster)),
      "part4",
      class = "quasifit_worker_lost"
    )
    expect_length(error$parts, 2)
    expect_clean(if (kind == "mirai") cluster else cluster[1])
    expect_error(
      qglm(y ~ x, poisson, data_parts(files, cluster = cluster)),
      "Only 1 of",
      class = "quasifit_worker_lost"
    )
  })

  test_that(paste(kind, "workers that die between passes are reported"), {
    for (deaths in 1:2) {
      cluster <- local_workers(kind)
      read <- portable(function(part) Sys.getpid())
      keep <- portable(function(part, spool) list(keep = part, report = part))
      with_keeper(data_parts(1:5, read, cluster), function(keeper) {
        holders <- unlist(load_parts(keeper, keep))
        expect_identical(unlist(visit_parts(keeper, identity)), holders)
        ended <- rev(unique(holders))[seq_len(deaths)]
        end_process(ended)
        error <- expect_error(
          visit_parts(keeper, identity, mode = "sum"),
          class = "quasifit_worker_lost"
        )
        expect_identical(error$parts, which(holders %in% ended))
      })
    }
  })
}

test_that("replies that an earlier call left unread are passed over", {
  cluster <- local_workers("socket")
  parallel_function("sendCall")(cluster[[1]], identity, list("stale"))
  frames <- split_firms(claims())
  expect_as_bound(y ~ x, frames, in_parts(frames, cluster))
  expect_clean(cluster)
})

test_that("an interrupt within a message does not break the cluster", {
  skip_on_os("windows")
  cluster <- local_workers("socket")
  # The second job is too long to be sent before its worker wakes.
  wake <- portable(function(caller) {
    Sys.sleep(0.5)
    tools::pskill(caller, tools::SIGINT)
    Sys.sleep(0.5)
  })
  expect_true(was_interrupted({
    with_keeper(data_parts(1:2, cluster = cluster), function(keeper) {
      parallel_function("sendCall")(cluster[[2]], wake, list(Sys.getpid()))
      exchange(keeper, length, list(1, numeric(4e6)))
    })
  }))
  expect_clean(cluster)
})

test_that("a job that reaches a worker twice is done once", {
  shelf <- list(token = "twice")
  withr::defer(clear_shelf(shelf))
  shelve(shelf, 1L, list(label = "1", value = 0))
  count <- function(x) list(keep = x + 1, report = x + 1)
  job <- list(shelf = shelf, f = count, mode = "update", visit = 1L)
  expect_identical(visit_held(job), visit_held(job))
  expect_identical(visit_held(replace(job, "visit", 2L))$values, list(2))
})

test_that("the workspace's functions travel with what they use", {
  workspace <- globalenv()
  withr::defer(rm("parts_knot", "parts_bend", envir = workspace))
  evalq(parts_knot <- 3, workspace)
  evalq(parts_bend <- function(x) pmax(x - parts_knot, 0), workspace)
  cluster <- local_workers("socket")
  frames <- split_firms(claims())
  expect_as_bound(y ~ parts_bend(age / 10), frames, in_parts(frames, cluster))
  expect_clean(cluster)
})

test_that("a name means on a worker what it means where it was written", {
  cluster <- local_workers("socket")
  set.seed(7)
  frames <- split_firms(claims())
  outer <- list2env(list(knot = 10), parent = globalenv())
  evalq(bend <- function(x, at = knot) pmax(x - at, 0), outer)
  evalq(
    power <- function(x, k) if (k == 0) 1 else bend(x) * power(x, k - 1),
    outer
  )
  inner <- list2env(list(knot = 9, none = NULL), parent = outer)
  formula <- evalq(y ~ I(x > knot) + bend(x) + power(x, 2), inner)
  expect_as_bound(formula, frames, in_parts(frames, cluster), weights = none)

  # This one calls a function of the workspace.
  withr::defer(rm("parts_half", envir = globalenv()))
  evalq(parts_half <- function(x) x / 2, globalenv())
  evalq(root <- function(x) sqrt(parts_half(x)), inner)
  expect_as_bound(
    evalq(y ~ root(age), inner),
    frames,
    in_parts(frames, cluster)
  )

  parts <- in_parts(frames, cluster)
  fit <- qglm(y ~ x, poisson, parts)
  parts <- frames[[1]]
  expect_error(drop1(fit), "`parts` is now", class = "quasifit_bad_data")
})

test_that("64-bit integers are read by workers that have not loaded bit64", {
  skip_if_not_installed("bit64")
  cluster <- local_workers("socket")
  set.seed(8)
  frames <- split_firms(claims())
  files <- save_parts(lapply(frames, transform, y = bit64::as.integer64(y)))
  expect_as_bound(y ~ x, frames, data_parts(files, cluster = cluster))
})

test_that("a cluster that was stopped is refused", {
  for (kind in c("socket", "mirai")) {
    cluster <- local(local_workers(kind, environment()))
    expect_error(
      qglm(dist ~ speed, data = in_parts(list(cars), cluster)),
      class = "quasifit_worker_lost"
    )
  }
})
