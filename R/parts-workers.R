# A keeper's exchanges with a cluster.
#
# clusterApply() stops at the first dead worker and leaves the others' replies
# unread, which spoils the cluster for later use. So we send and receive one
# node at a time. mirai does not tie a node to a daemon, so each reply says
# which parts it covers, and no result is used until every part is covered once.

parallel_function <- function(name) utils::getFromNamespace(name, "parallel")

#' Send each job to a node, and wait for all replies
#'
#' @param f Function of one job, called on the worker.
#' @return A list with a reply per job; NULL where a worker has died.
#' @noRd
exchange <- function(keeper, f, jobs) {
  cluster <- keeper$data$cluster
  attempt <- function(expr) tryCatch(expr, error = function(e) NULL)
  receive <- function(node) {
    reply <- attempt(parallel_function("recvResult")(cluster[[node]]))
    waiting <<- setdiff(waiting, node)
    reply
  }
  waiting <- integer()
  on.exit(lapply(waiting, receive))
  for (node in seq_len(min(length(jobs), live_nodes(keeper)))) {
    suspendInterrupts(attempt({
      parallel_function("sendCall")(cluster[[node]], f, jobs[node])
      waiting <- c(waiting, node)
    }))
  }
  replies <- vector("list", length(jobs))
  for (node in waiting) {
    replies[node] <- list(receive(node))
  }
  lapply(replies, function(reply) {
    if (is.list(reply) && !is.object(reply)) reply
  })
}

# mirai would queue a job for ever if no daemon were left to take it.
live_nodes <- function(keeper) {
  cluster <- keeper$data$cluster
  if (inherits(cluster, "miraiCluster") && isTRUE(keeper$greeted)) {
    return(mirai::status(cluster)$connections)
  }
  length(cluster)
}

# Runs on a worker, with the caller's options. Conditions travel as data.
serve <- function(job) {
  previous <- options(job$options)
  on.exit(options(previous))
  warnings <- list()
  value <- tryCatch(
    withCallingHandlers(get(job$task)(job), warning = function(w) {
      warnings[[length(warnings) + 1L]] <<- w
      invokeRestart("muffleWarning")
    }),
    error = identity
  )
  list(value = value, warnings = warnings)
}

ask_workers <- function(keeper, task, jobs) {
  shared <- c(
    list(task = task),
    list(options = options()[intersect(worker_options, names(options()))])
  )
  replies <- exchange(keeper, serve, lapply(jobs, c, shared))
  lapply(replies, function(reply) {
    lapply(reply$warnings, warning)
    if (inherits(reply$value, "error")) {
      stop(reply$value)
    }
    reply$value
  })
}

worker_options <- c("quasifit.threads", "quasifit.vector_width", "contrasts")

greet_workers <- function(keeper) {
  version_there <- function(name) {
    list(if (requireNamespace(name, quietly = TRUE)) getNamespaceVersion(name))
  }
  # It must run on a worker that lacks this package.
  environment(version_there) <- baseenv()
  cluster <- keeper$data$cluster

  replies <- exchange(
    keeper,
    version_there,
    rep(list("quasifit"), length(cluster))
  )
  dead <- which(vapply(replies, is.null, NA))
  if (length(dead) > 0L) {
    abort(
      "worker_lost",
      "These workers of the cluster do not answer: ",
      enumerate(dead),
      "."
    )
  }
  keeper$greeted <- TRUE
  version <- getNamespaceVersion("quasifit")
  lacking <- which(!vapply(replies, identical, NA, list(version)))
  if (length(lacking) > 0L) {
    abort(
      "bad_argument",
      "These workers need quasifit ",
      version,
      " installed: ",
      enumerate(lacking),
      "."
    )
  }
}

abort_lost <- function(keeper, ids) {
  abort(
    "worker_lost",
    "A worker died, and with it ",
    name_parts(keeper$labels[ids]),
    ".",
    data = list(parts = ids)
  )
}

load_on_workers <- function(keeper, jobs) {
  replies <- ask_workers(keeper, "load_part", jobs)
  lost <- vapply(replies, is.null, NA)
  if (any(lost)) {
    abort_lost(keeper, vapply(jobs[lost], `[[`, 0L, "id"))
  }
  replies
}

visit_on_workers <- function(keeper, job) {
  missing <- keeper$kept
  values <- if (job$mode != "sum") vector("list", length(missing))
  for (round in 1:3) {
    job$wanted <- missing
    replies <- ask_workers(
      keeper,
      "visit_held",
      rep(list(job), length(keeper$data$cluster))
    )
    first_ids <- vapply(replies, function(reply) c(reply$ids, NA)[1L], 0L)
    for (reply in replies[order(first_ids, na.last = NA)]) {
      if (!all(reply$ids %in% missing)) {
        next
      }
      missing <- setdiff(missing, reply$ids)
      if (job$mode == "sum") {
        values <- add_values(values, reply$values)
      } else {
        values[match(reply$ids, keeper$kept)] <- reply$values
      }
    }
    if (length(missing) == 0L) {
      return(values)
    }
  }
  abort_lost(keeper, missing)
}

visit_held <- function(job) {
  visit_shelf(
    job,
    intersect(job$wanted, as.integer(names(shelves[[job$shelf$token]])))
  )
}

release_workers <- function(keeper) {
  if (isTRUE(keeper$greeted)) {
    jobs <- rep(list(shelf_of(keeper)), length(keeper$data$cluster))
    exchange(keeper, clear_shelf, jobs)
  }
}
