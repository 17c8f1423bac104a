#' The model frame of a fitting function's call
#'
#' As `glm()` builds it, but with no copy of the data when nothing is missing.
#'
#' @param call The matched call.
#' @param env Environment in which it was made.
#' @param variables Character: the arguments to look up in `data`.
#' @noRd
model_frame <- function(
  call,
  env,
  variables = c("weights", "etastart", "mustart", "offset")
) {
  action <- if (is.null(call[["na.action"]])) {
    getOption("na.action")
  } else {
    eval(call[["na.action"]], env)
  }
  kept <- match(c("formula", "data", "subset", variables), names(call), 0L)
  call <- call[c(1L, kept)]
  call[[1L]] <- quote(stats::model.frame)
  call["na.action"] <- list(NULL)
  rethrow(
    drop_unused_levels(handle_missing(eval(call, env), action)),
    "bad_data",
    "The model's variables cannot be read"
  )
}

handle_missing <- function(frame, action) {
  if (is.character(action)) {
    action <- match.fun(action)
  }
  exclude <- identical(action, na.exclude)
  if (!exclude && !identical(action, na.omit)) {
    if (is.null(action)) {
      return(frame)
    }
    return(structure(action(frame), terms = attr(frame, "terms")))
  }
  incomplete <- vapply(frame, anyNA, NA)
  if (!any(incomplete)) {
    return(frame)
  }
  complete <- complete.cases(.subset(frame, incomplete))
  omitted <- which(!complete)
  names(omitted) <- attr(frame, "row.names")[omitted]
  class(omitted) <- if (exclude) "exclude" else "omit"
  structure(frame_rows(frame, which(complete)), na.action = omitted)
}

# `[.data.frame` would spend most of its time checking the row names.
frame_rows <- function(frame, rows) {
  kept <- attributes(frame)
  kept$row.names <- kept$row.names[rows]
  columns <- lapply(frame, function(x) {
    part <- if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows]
    lost <- setdiff(names(attributes(x)), c(names(attributes(part)), "tsp"))
    if (!is.ts(x)) {
      attributes(part)[lost] <- attributes(x)[lost]
    }
    part
  })
  `attributes<-`(columns, kept)
}

drop_unused_levels <- function(frame) {
  for (k in which(vapply(frame, is.factor, NA))) {
    x <- frame[[k]]
    used <- tabulate(x, nlevels(x)) > 0L
    # A response keeps its levels, so that the first always means failure.
    if (all(used) || k == attr(attr(frame, "terms"), "response")) {
      next
    }
    if (is.matrix(attr(x, "contrasts"))) {
      warn(
        "contrasts_dropped",
        "The contrasts of `",
        names(frame)[k],
        "` were dropped, because some of its levels have no rows."
      )
    }
    frame[[k]] <- structure(
      cumsum(used)[x],
      levels = levels(x)[used],
      class = class(x),
      contrasts = Find(is.character, list(attr(x, "contrasts")))
    )
  }
  frame
}

# Row names cost nothing until they are read, if they are only numbers.
frame_row_names <- function(frame) as.character(attr(frame, "row.names"))

#' The chunk of a model frame, with its response checked
#'
#' @param frame A model frame.
#' @param engine The value of `family_engine()`.
#' @param contrasts Named list, or NULL.
#' @noRd
frame_chunk <- function(frame, engine, contrasts = NULL) {
  terms <- attr(frame, "terms")
  if (attr(terms, "response") == 0L) {
    abort("bad_argument", "`formula` needs a response on its left.")
  }
  add_response(
    design_chunk(terms, frame, contrasts),
    engine,
    list(
      y = .subset2(frame, 1L),
      weights = .subset2(frame, "(weights)"),
      offset = frame_offset(frame),
      etastart = .subset2(frame, "(etastart)"),
      mustart = .subset2(frame, "(mustart)")
    ),
    frame_row_names(frame)
  )
}

frame_offset <- function(frame) {
  if (is.null(attr(attr(frame, "terms"), "offset"))) {
    return(.subset2(frame, "(offset)"))
  }
  rethrow(model.offset(frame), "bad_data", "The offset cannot be read")
}
