# A keeper whose parts lie on the workers of a cluster. Each reply says which
# parts it covers, and no result is used unless every part is covered.

# A worker runs a task of this package under the caller's options.
as_task <- function(job, task) {
  shared <- c("quasifit.threads", "quasifit.vector_width", "contrasts")
  c(job, list(task = task, options = lapply(setNames(nm = shared), getOption)))
}

run_task <- function(job) {
  previous <- options(job$options)
  on.exit(options(previous))
  get(job$task)(job)
}

installed_version <- function(name) {
  if (requireNamespace(name, quietly = TRUE)) getNamespaceVersion(name)
}
environment(installed_version) <- baseenv()

greet_workers <- function(keeper) {
  count <- length(keeper$data$cluster)
  versions <- reply_values(rethrow(
    broadcast(keeper, installed_version, "quasifit"),
    "worker_lost",
    "The cluster cannot be used"
  ))
  if (length(versions) < count) {
    abort(
      "worker_lost", "Only ", length(versions), " of the cluster's ", count,
      " workers answer. Has it been stopped, or not yet started?"
    )
  }
  version <- getNamespaceVersion("quasifit")
  lacking <- sum(!vapply(versions, identical, NA, version))
  if (lacking > 0L) {
    abort(
      "bad_argument", "Every worker needs quasifit ", version,
      ", which is not installed on ", lacking, " of them."
    )
  }
  keeper$greeted <- TRUE
}

abort_lost <- function(keeper, ids) {
  abort(
    "worker_lost", "A worker died, and with it ",
    name_parts(keeper$labels[ids]), ".",
    data = list(parts = ids)
  )
}

load_on_workers <- function(keeper, jobs) {
  tasks <- lapply(jobs, as_task, "load_part")
  replies <- reply_values(exchange(keeper, run_task, tasks))
  lost <- vapply(replies, is.null, NA)
  if (any(lost)) {
    held <- reply_values(broadcast(keeper, shelved_parts, shelf_of(keeper)))
    earlier <- setdiff(keeper$kept, unlist(held))
    abort_lost(keeper, c(earlier, vapply(jobs[lost], `[[`, 0L, "id")))
  }
  replies
}

visit_on_workers <- function(keeper, job) {
  job$visit <- keeper$calls
  keeper$progress(paste("round", job$visit, "on the workers"))
  task <- as_task(job, "visit_held")
  replies <- reply_values(broadcast(keeper, run_task, task))
  ids <- lapply(replies, `[[`, "ids")
  missing <- setdiff(keeper$kept, unlist(ids))
  if (length(missing) > 0L) {
    abort_lost(keeper, missing)
  }
  values <- lapply(replies, `[[`, "values")
  if (job$mode == "sum") {
    return(Reduce(add_values, values[order(vapply(ids, `[`, 0L, 1L))]))
  }
  do.call(c, values)[order(unlist(ids))]
}

# A job that arrives again gets the same answer, and is not done twice.
visit_held <- function(job) {
  token <- job$shelf$token
  if (!identical(last_visits[[token]]$visit, job$visit)) {
    reply <- visit_shelf(job, shelved_parts(job$shelf))
    last_visits[[token]] <- list(visit = job$visit, reply = reply)
  }
  last_visits[[token]]$reply
}

last_visits <- new.env(parent = emptyenv())

shelved_parts <- function(shelf) sort(as.integer(names(shelves[[shelf$token]])))

release_workers <- function(keeper) {
  if (isTRUE(keeper$greeted)) {
    broadcast(keeper, clear_shelf, shelf_of(keeper))
  }
}

clear_shelf <- function(shelf) {
  for (store in c(shelves, last_visits)) {
    rm(list = intersect(shelf$token, names(store)), envir = store)
  }
  gc()
  NULL
}
