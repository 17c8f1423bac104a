# The side of a keeper that runs where the parts are. A shelf is a `folder` of
# files in the calling process, or an entry of `shelves` on a worker.

shelves <- new.env(parent = emptyenv())

shelf_of <- function(keeper) list(token = keeper$token, folder = keeper$folder)

shelve <- function(shelf, id, item) {
  if (is.null(shelf$folder)) {
    shelves[[shelf$token]][[as.character(id)]] <- item
    return()
  }
  connection <- file(file.path(shelf$folder, id), "wb")
  on.exit(close(connection))
  serialize(item, connection, xdr = FALSE)
}

unshelve <- function(shelf, id) {
  if (is.null(shelf$folder)) {
    return(shelves[[shelf$token]][[as.character(id)]])
  }
  connection <- file(file.path(shelf$folder, id), "rb")
  on.exit(close(connection))
  unserialize(connection)
}

# Puts the part's name in front of any error, whose class it keeps.
in_part <- function(label, expr) {
  withCallingHandlers(expr, error = function(e) {
    if (!inherits(e, "quasifit_error")) {
      e <- new_condition("error", "bad_part", conditionMessage(e), list())
    }
    e$message <- paste0("In part ", label, ": ", e$message)
    stop(e)
  })
}

load_part <- function(job) in_part(job$label, prepare_part(job))

# A reader may warn that it stopped early, without saying in which file.
read_part <- function(job) {
  withCallingHandlers(
    rethrow(job$read(job$part), "bad_part", "It cannot be read"),
    warning = function(w) {
      w$message <- paste0("In part ", job$label, ": ", w$message)
      warning(w)
      tryInvokeRestart("muffleWarning")
    }
  )
}

prepare_part <- function(job) {
  part <- read_part(job)
  spool <- if (!is.null(job$shelf$folder)) {
    file.path(job$shelf$folder, paste0(job$id, "-"))
  }
  prepared <- do.call(job$prepare, c(list(part, spool), job$args), quote = TRUE)
  kept <- !is.null(prepared$keep)
  if (kept) {
    shelve(job$shelf, job$id, list(label = job$label, value = prepared$keep))
  }
  list(report = prepared$report, kept = kept)
}

#' @param job List of a `shelf` and of the `f`, `args` and `mode` of
#'   `visit_parts()`.
#' @param ids Integer: the parts to visit.
#' @param tell Function, called with each part's place in `ids`.
#' @noRd
visit_shelf <- function(job, ids, tell = identity) {
  values <- if (job$mode != "sum") vector("list", length(ids))
  for (k in seq_along(ids)) {
    tell(k)
    item <- unshelve(job$shelf, ids[k])
    value <- in_part(
      item$label,
      do.call(job$f, c(list(item$value), job$args), quote = TRUE)
    )
    if (job$mode == "update") {
      shelve(job$shelf, ids[k], list(label = item$label, value = value$keep))
      value <- value$report
    }
    if (job$mode == "sum") {
      values <- add_values(values, value)
    } else {
      values[k] <- list(value)
    }
  }
  list(ids = ids, values = values)
}

add_values <- function(a, b) {
  if (is.null(a) || is.null(b)) {
    return(a %||% b)
  }
  if (is.list(a)) Map(add_values, a, b) else a + b
}
