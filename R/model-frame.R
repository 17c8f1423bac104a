#' The model that a fitting function's call describes
#'
#' @param call The matched call.
#' @param env Environment in which it was made.
#' @param variables Character: the arguments to look up in `data`.
#' @return A list of those, and of the `formula`, `data`, `na_action` and
#'   `contrasts`, each evaluated once.
#' @noRd
read_call <- function(
  call,
  env,
  variables = c("weights", "etastart", "mustart", "offset")
) {
  delayedAssign("formula", eval(call[["formula"]], env))
  rethrow(
    list(
      call = call,
      variables = variables,
      formula = read_formula(formula, env),
      data = eval(call[["data"]], env) %||% if (is.data.frame(formula)) formula,
      na_action = if (is.null(call[["na.action"]])) {
        getOption("na.action")
      } else {
        eval(call[["na.action"]], env)
      },
      contrasts = eval(call[["contrasts"]], env)
    ),
    "bad_argument",
    "The model cannot be read"
  )
}

read_formula <- function(x, env) {
  if (is.character(x) && length(x) != 1L) {
    abort(
      "bad_argument",
      "`formula` must be a formula or one string, not ", describe(x), "."
    )
  }
  as.formula(x, env)
}

#' A model's frame
#'
#' As `glm()` builds it, but with no copy of the data when nothing is missing.
#'
#' @param model The value of `read_call()`.
#' @param drop_levels Logical: whether to drop levels that no row has.
#' @noRd
build_frame <- function(model, drop_levels = TRUE) {
  if (inherits(model$data, "data_parts")) {
    abort_needs_rows()
  }
  # readRDS() does not load the methods without which these are tiny doubles.
  if (
    is.list(model$data) && any(vapply(model$data, inherits, NA, "integer64"))
  ) {
    rethrow(
      loadNamespace("bit64"),
      "bad_data",
      "64-bit integers cannot be read"
    )
  }
  call <- model$call[c(
    1L,
    match(c("subset", model$variables), names(model$call), 0L)
  )]
  call[[1L]] <- quote(model.frame.default)
  call[c("formula", "data", "na.action")] <- list(
    quote(model$formula),
    quote(model$data),
    NULL
  )
  frame <- rethrow(
    handle_missing(eval(call), model$na_action),
    "bad_data",
    "The model's variables cannot be read"
  )
  if (may_change_in_place(model$data) && is.null(attr(frame, "na.action"))) {
    frame <- frame_rows(frame, seq_len(nrow(frame)))
  }
  if (drop_levels) drop_unused_levels(frame) else frame
}

# A data.table is sorted and edited in place, which would change the fit. Loose
# variables, as in `rows$y ~ rows$x`, may be the columns of one.
may_change_in_place <- function(data) {
  inherits(data, "data.table") ||
    (!is.data.frame(data) && isNamespaceLoaded("data.table"))
}

as_action <- function(x) if (is.character(x)) match.fun(x) else x

drops_incomplete <- function(action) {
  action <- as_action(action)
  identical(action, na.omit) || identical(action, na.exclude)
}

handle_missing <- function(frame, action) {
  action <- as_action(action)
  if (!drops_incomplete(action)) {
    if (is.null(action)) {
      return(frame)
    }
    return(apply_action(frame, action))
  }
  incomplete <- vapply(frame, anyNA, NA)
  if (!any(incomplete)) {
    return(frame)
  }
  complete <- complete.cases(.subset(frame, incomplete))
  omitted <- which(!complete)
  names(omitted) <- attr(frame, "row.names")[omitted]
  class(omitted) <- if (identical(action, na.exclude)) "exclude" else "omit"
  structure(frame_rows(frame, which(complete)), na.action = omitted)
}

apply_action <- function(frame, action) {
  kept <- action(frame)
  if (!is.data.frame(kept) || !identical(names(kept), names(frame))) {
    abort(
      "bad_argument",
      "`na.action` must return a data frame with the columns that it is given."
    )
  }
  structure(kept, terms = attr(frame, "terms"))
}

# `[.data.frame` would spend most of its time checking the row names.
frame_rows <- function(frame, rows) {
  kept <- attributes(frame)
  kept$row.names <- kept$row.names[rows]
  columns <- lapply(frame, function(x) {
    part <- take_rows(x, rows)
    lost <- setdiff(names(attributes(x)), c(names(attributes(part)), "tsp"))
    if (!is.ts(x)) {
      attributes(part)[lost] <- attributes(x)[lost]
    }
    part
  })
  `attributes<-`(columns, kept)
}

drop_unused_levels <- function(frame) {
  response <- attr(attr(frame, "terms"), "response")
  for (k in which(vapply(frame, is.factor, NA))) {
    frame[[k]] <- without_unused_levels(
      frame[[k]],
      names(frame)[k],
      k == response
    )
  }
  frame
}

without_unused_levels <- function(x, name, is_response) {
  used <- tabulate(x, nlevels(x)) > 0L
  # A response with one level left must not have its successes become failures.
  if (all(used) || (is_response && sum(used) < 2L)) {
    return(x)
  }
  contrasts <- attr(x, "contrasts")
  if (is.matrix(contrasts)) {
    warn(
      "contrasts_dropped", "The contrasts of `", name,
      "` were dropped, because some of its levels have no rows."
    )
  }
  structure(
    cumsum(used)[x],
    levels = levels(x)[used],
    class = class(x),
    contrasts = if (is.character(contrasts)) contrasts
  )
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
  if (.row_names_info(frame, 2L) == 0L) {
    abort_no_rows()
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
