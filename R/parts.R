#' Data in parts
#'
#' Describes data that are too large for memory, or that lie on other machines,
#' as parts and a function that reads one. Pass the result as `data` to [qglm()]
#' or [qgee()], or as `candidates` to [collinearity_test()], where each part is
#' a block of columns.
#'
#' Each call that needs the data reads every part once. Without a `cluster`, one
#' part is in memory at a time, and the model's variables wait in binary files
#' under [tempdir()] until the call ends. With one, each worker keeps its parts
#' in memory until the call ends, and returns only sums.
#'
#' The result is that of the parts bound together in order, factor levels
#' included. Empty parts are fine. A term whose value in one row depends on the
#' other rows, such as `poly(x, 2)`, `scale(x)` or `x - mean(x)`, is refused:
#' fix its constants, as in `poly(x, 2, raw = TRUE)` or `scale(x, 50, 10)`. So
#' is a factor whose levels the data put in order, as `reorder()` does. `subset`
#' must be a condition, and `na.action` may only drop rows.
#'
#' A fit holds no value per row, so methods such as [residuals()] are errors.
#' Methods that refit read the parts again.
#'
#' @param parts A vector or list with an element per part, such as file names.
#'   Messages call a part by its name if it has one.
#' @param read A function of one element that returns a data frame. With a
#'   `cluster` it runs on the workers, so it must not need global variables.
#' @param cluster `NULL`, or a cluster from [parallel::makeCluster()] or
#'   `mirai::make_cluster()` whose workers have this version of quasifit. Parts
#'   are dealt to the workers in turn. If a worker dies, the error names its
#'   parts.
#' @return An object of class `"data_parts"`.
#' @seealso `vignette("large-data", "quasifit")`
#' @examples
#' files <- c(tempfile(), tempfile())
#' saveRDS(warpbreaks[1:20, ], files[1])
#' saveRDS(warpbreaks[21:54, ], files[2])
#' qglm(breaks ~ wool + tension, quasipoisson, data_parts(files))
#' unlink(files)
#' @export
data_parts <- function(parts, read = readRDS, cluster = NULL) {
  indexable <- is.vector(parts) || inherits(parts, c("factor", "Date"))
  if (!indexable || length(parts) == 0L) {
    abort(
      "bad_argument",
      "`parts` must be a vector or list of at least one part, not ",
      describe(parts), "."
    )
  }
  if (!is.function(read)) {
    abort(
      "bad_argument", "`read` must be a function, not ", describe(read), "."
    )
  }
  if (
    !is.null(cluster) &&
      (!inherits(cluster, "cluster") || length(cluster) == 0L)
  ) {
    abort(
      "bad_argument",
      "`cluster` must come from parallel::makeCluster() or the like, not ",
      describe(cluster), "."
    )
  }
  structure(
    list(parts = parts, read = read, cluster = cluster),
    class = "data_parts"
  )
}

#' @export
print.data_parts <- function(x, ...) {
  cat(
    "Data in ", length(x$parts), " parts",
    if (!is.null(x$cluster)) c(" on ", length(x$cluster), " workers"), ": ",
    enumerate(part_labels(x$parts)), "\n",
    sep = ""
  )
  invisible(x)
}

# As in: 2 ("claims/2020.rds")
part_labels <- function(parts) {
  text <- names(parts) %||%
    if (is.atomic(parts)) as.character(parts) else character(length(parts))
  number <- seq_along(parts)
  ifelse(
    nzchar(text) & text != number,
    paste0(number, " (\"", text, "\")"),
    number
  )
}

name_parts <- function(labels) {
  paste(if (length(labels) == 1L) "part" else "parts", enumerate(labels, 10L))
}

#' Work with parts where they lie
#'
#' `with_keeper()` calls `action` on a keeper, and removes all that the keeper
#' holds afterwards, whatever happens. `load_parts()` reads each part, and calls
#' `prepare(part, spool, ...)` on it where it was read. That returns a list of
#' what to `keep` and what to `report`; `spool` is a prefix for further
#' temporary files, or NULL on a worker. `visit_parts()` calls `f(kept, ...)`.
#'
#' @param data A `"data_parts"` object.
#' @param prepare,f Functions of this package.
#' @param args List of further arguments for them.
#' @param mode String: "map" gives a list of the values of `f` in the order of
#'   the parts, and "sum" their sum. With "update", `f` returns what `prepare`
#'   does.
#' @return Parts that keep NULL are left out of later visits.
#' @noRd
with_keeper <- function(data, action) {
  keeper <- list2env(list(
    data = data,
    labels = part_labels(data$parts),
    token = basename(tempfile("quasifit")),
    folder = NULL,
    kept = integer(),
    calls = 0L,
    interrupted = FALSE,
    progress = new_progress("Data in parts")
  ))
  on.exit(close_keeper(keeper))
  if (is.null(data$cluster)) {
    keeper$folder <- file.path(tempdir(TRUE), keeper$token)
    dir.create(keeper$folder)
  } else {
    greet_workers(keeper)
  }
  action(keeper)
}

close_keeper <- function(keeper) {
  if (is.null(keeper$data$cluster)) {
    unlink(keeper$folder, recursive = TRUE)
  } else {
    release_workers(keeper)
  }
}

load_parts <- function(keeper, prepare, args = list()) {
  data <- keeper$data
  count <- length(data$parts)
  reports <- vector("list", count)
  at_once <- max(1L, length(data$cluster))
  for (ids in split(seq_len(count), (seq_len(count) - 1L) %/% at_once)) {
    keeper$progress(paste("reading part", ids[1L], "of", count))
    jobs <- lapply(ids, function(id) {
      list(
        shelf = shelf_of(keeper),
        id = id,
        label = keeper$labels[id],
        part = data$parts[[id]],
        read = data$read,
        prepare = prepare,
        args = args
      )
    })
    replies <- if (is.null(data$cluster)) {
      list(load_part(jobs[[1L]]))
    } else {
      load_on_workers(keeper, jobs)
    }
    reports[ids] <- lapply(replies, `[[`, "report")
    keeper$kept <- c(keeper$kept, ids[vapply(replies, `[[`, NA, "kept")])
  }
  reports
}

visit_parts <- function(keeper, f, args = list(), mode = "map") {
  job <- list(shelf = shelf_of(keeper), f = f, args = args, mode = mode)
  if (!is.null(keeper$data$cluster)) {
    return(visit_on_workers(keeper, job))
  }
  visit_shelf(job, keeper$kept, function(k) {
    keeper$progress(paste(
      "working on part", keeper$kept[k], "of", length(keeper$labels)
    ))
  })$values
}
