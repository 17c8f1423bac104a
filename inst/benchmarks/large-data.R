# Many levels beside fixest, parts beside biglm, and the cost of workers. It
# needs Linux for the memory figures, and 7 GB under tempdir().
source("inst/benchmarks/harness.R")
need("fixest", "biglm")
options(socketOptions = "no-delay")

# Counts from `p` normal predictors and a factor.
simulate <- function(n, p, levels = 1, seed = 1) {
  set.seed(seed)
  data <- list2DF(replicate(p, rnorm(n), simplify = FALSE))
  names(data) <- paste0("x", seq_len(p))
  eta <- Reduce(`+`, Map(`*`, data, rep_len(c(0.5, -0.5), p) / sqrt(p)))
  if (levels > 1) {
    data$g <- factor(sample(levels, n, TRUE))
    eta <- eta + rnorm(levels, 0, 0.5)[data$g]
  }
  data$y <- rnbinom(n, size = 5, mu = exp(eta))
  data
}

write_parts <- function(count, rows) {
  vapply(seq_len(count), FUN.VALUE = "", function(k) {
    file <- file.path(tempdir(), paste0(rows, "-", k, ".rds"))
    if (!file.exists(file)) {
      saveRDS(simulate(rows, 19, seed = k), file, compress = FALSE)
    }
    file
  })
}

fit_parts <- function(files, cluster = NULL) {
  parts <- quasifit::data_parts(files, cluster = cluster)
  coef(quasifit::qglm(y ~ ., quasipoisson, parts))
}

with_workers <- function(count, action) {
  cluster <- parallel::makeCluster(count, master = "127.0.0.1")
  on.exit(parallel::stopCluster(cluster))
  action(cluster)
}

# Speed

work <- "qglm, quasipoisson, n = 1e+06, 10 columns and 1000 levels"
if (wanted(work)) {
  data <- simulate(1e6, 10, 1000)
  absorbed <- y ~ x1 + x2 + x3 + x4 + x5 + x6 + x7 + x8 + x9 + x10 | g
  feglm <- function() {
    coef(fixest::feglm(absorbed, data, "quasipoisson", nthreads = 2))
  }
  # Its first call is much the slowest.
  feglm()
  race(
    work,
    function() coef(qglm(y ~ ., quasipoisson, data))[2:11],
    list(feglm = feglm),
    target = 2
  )
  rm(data)
}

work <- "qglm, quasipoisson, n = 2e+07, p = 20, in 40 RDS files"
if (wanted(work)) {
  files <- write_parts(40, 5e5)
  done <- 0
  next_part <- function(reset) {
    done <<- if (reset) 0 else done + 1
    if (done %in% seq_along(files)) readRDS(files[done])
  }
  model <- reformulate(paste0("x", 1:19), "y")
  race(
    work,
    function() fit_parts(files),
    list(bigglm = function() {
      coef(biglm::bigglm(model, next_part, quasipoisson()))
    }),
    target = 10
  )
}

work <- "2 single-threaded workers, n = 1e+07, p = 20"
if (wanted(work)) {
  files <- write_parts(20, 5e5)
  options(quasifit.threads = 1)
  with_workers(2, function(cluster) {
    # Otherwise only the first to be timed would load the package and the files.
    fit_parts(files, cluster)
    race(
      work,
      function() fit_parts(files, cluster),
      list("1 worker" = function() fit_parts(files, cluster[1])),
      target = 1.7,
      tolerance = 1e-10
    )
  })
  options(quasifit.threads = 2)
}
if (!is.null(results$rows)) {
  save_results("large-data")
}

# Memory and traffic

# The most that a new R process has had resident, R itself included.
peak_megabytes <- function(run, ...) {
  with_workers(1, function(cluster) {
    parallel::clusterExport(cluster, "simulate")
    parallel::clusterCall(cluster, run, ...)
    status <- parallel::clusterEvalQ(cluster, readLines("/proc/self/status"))
    status <- unlist(status)
    as.numeric(gsub("\\D", "", grep("VmHWM", status, value = TRUE))) * 1024e-6
  })
}

work <- "peak MB, n = 1e+06, 10 columns and 1000 levels, with the data"
if (wanted(work)) {
  peak <- peak_megabytes(function() {
    coef(quasifit::qglm(y ~ ., quasipoisson, simulate(1e6, 10, 1000)))
  })
  record(work, value = peak, limit = 1000)
}

work <- "peak MB, n = 2e+07, p = 20, in 40 RDS files"
if (wanted(work)) {
  peak <- peak_megabytes(fit_parts, write_parts(40, 5e5))
  record(work, value = peak, limit = 600)
}

# Counts the messages and bytes that pass between us and the first worker.
traffic <- function(files, cluster) {
  total <- c(rounds = 0, bytes = 0)
  count <- function(message, rounds) {
    total <<- total + c(rounds, length(serialize(message, NULL)))
    message
  }
  methods <- list(
    sendData = function(node, data) {
      count(data, 1)
      NextMethod()
    },
    recvData = function(node) count(NextMethod(), 0)
  )
  for (generic in names(methods)) {
    registerS3method(
      generic,
      "counted",
      methods[[generic]],
      asNamespace("parallel")
    )
  }
  class(cluster[[1]]) <- c("counted", class(cluster[[1]]))
  fit_parts(files, cluster)
  total
}

if (wanted("traffic")) {
  with_workers(2, function(cluster) {
    for (size in list(c(1, 5e3), c(1, 5e5), c(10, 5e5))) {
      total <- traffic(write_parts(2 * size[1], size[2]), cluster)
      each <- sprintf("per worker, %d x %g rows, p = 20", size[1], size[2])
      record(paste("rounds", each), value = total[["rounds"]], limit = NA)
      record(paste("bytes", each), value = total[["bytes"]], limit = NA)
    }
  })
}
if (!is.null(results$rows)) {
  save_results("large-data-resources")
}
