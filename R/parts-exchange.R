# Calls on the workers of a cluster.
#
# clusterApply() stops at the first dead worker and leaves the others' replies
# unread, to be taken for the answers to the next call. So we send and receive
# one node at a time, and each reply says which call it answers.

parallel_function <- function(name) utils::getFromNamespace(name, "parallel")

is_mirai <- function(cluster) inherits(cluster, "miraiCluster")

# Runs on a worker, which may lack this package. It answers whatever happens.
serve <- function(f, job, stamp) {
  warnings <- list()
  keep_warning <- function(w) {
    warnings[[length(warnings) + 1L]] <<- w
    invokeRestart("muffleWarning")
  }
  value <- tryCatch(
    withCallingHandlers(f(job), warning = keep_warning),
    error = identity,
    interrupt = function(i) simpleError("A worker was interrupted.")
  )
  worker <- paste(Sys.info()[["nodename"]], Sys.getpid(), tempdir())
  list(stamp = stamp, worker = worker, value = value, warnings = warnings)
}
environment(serve) <- baseenv()

#' Send each job to a node, and wait for all replies
#'
#' @param f Function of one job, called on the worker.
#' @return A list with the value of `serve()` for each job, or NULL where a
#'   worker has died.
#' @noRd
exchange <- function(keeper, f, jobs) {
  defer_interrupt(keeper, send_and_receive(keeper, f, jobs))
}

# An interrupt within a message would leave half of it in the socket, and
# suspendInterrupts() does not hold there. So the first interrupt waits for the
# end of the exchange. A second gets through, in case a worker is stuck.
defer_interrupt <- function(keeper, expr) {
  deferred <- NULL
  defer <- function(i) {
    if (!keeper$interrupted) {
      keeper$interrupted <- TRUE
      deferred <<- i
      tryInvokeRestart("resume")
    }
  }
  withCallingHandlers(
    {
      force(expr)
      # mirai waits without looking for one, which would then hit the clean-up.
      Sys.sleep(0)
    },
    interrupt = defer
  )
  if (!is.null(deferred)) {
    signalCondition(deferred)
    invokeRestart("abort")
  }
  expr
}

send_and_receive <- function(keeper, f, jobs) {
  cluster <- keeper$data$cluster
  keeper$calls <- keeper$calls + 1L
  stamp <- paste(keeper$token, keeper$calls)
  send <- function(node) {
    parallel_function("sendCall")(
      cluster[[node]],
      serve,
      list(f, jobs[[node]], stamp)
    )
    TRUE
  }
  sent <- Filter(
    function(node) or_null(send(node)) %||% FALSE,
    seq_len(min(length(jobs), length(cluster), live_workers(keeper)))
  )
  replies <- vector("list", length(jobs))
  replies[sent] <- lapply(sent, function(node) {
    or_null(receive(cluster[[node]], stamp))
  })
  if (is_mirai(cluster) && any(vapply(replies, is.null, NA))) {
    # Its count of connections lags behind a death.
    Sys.sleep(0.1)
  }
  replies
}

or_null <- function(expr) tryCatch(expr, error = function(e) NULL)

# Passes over the replies to calls that were interrupted.
receive <- function(node, stamp) {
  repeat {
    reply <- parallel_function("recvResult")(node)
    if (is.list(reply) && identical(.subset2(reply, "stamp"), stamp)) {
      return(reply)
    }
    if (inherits(node, "miraiNode")) {
      return(NULL)
    }
  }
}

# mirai would queue a job for ever if no daemon were left to take it.
live_workers <- function(keeper) {
  cluster <- keeper$data$cluster
  if (is_mirai(cluster)) mirai::status(cluster)$connections else length(cluster)
}

#' Send one job to every worker that is alive
#'
#' mirai does not tie a node to a daemon, so we ask until each has answered. A
#' daemon may thus get the job more than once; its first reply counts.
#'
#' @return A list with a reply per worker that answered.
#' @noRd
broadcast <- function(keeper, f, job) {
  defer_interrupt(keeper, ask_each_worker(keeper, f, job))
}

ask_each_worker <- function(keeper, f, job) {
  cluster <- keeper$data$cluster
  jobs <- rep(list(job), length(cluster))
  answers <- list()
  for (round in seq_len(if (is_mirai(cluster)) most_rounds else 1L)) {
    for (reply in send_and_receive(keeper, f, jobs)) {
      if (!is.null(reply) && is.null(answers[[reply$worker]])) {
        answers[[reply$worker]] <- reply
      }
    }
    if (length(answers) >= live_workers(keeper)) {
      break
    }
  }
  unname(answers)
}

most_rounds <- 50L

# Signals here what the workers signalled.
reply_values <- function(replies) {
  lapply(replies, function(reply) {
    lapply(reply$warnings, warning)
    if (inherits(reply$value, "quasifit_error")) {
      stop(reply$value)
    }
    if (inherits(reply$value, "error")) {
      abort("worker_failed", conditionMessage(reply$value))
    }
    reply$value
  })
}
