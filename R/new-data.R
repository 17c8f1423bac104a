# Reading the rows that a prediction is wanted for.

#' The chunk of new rows, coded as a fit's own were
#'
#' @param fit A fit with `terms`, `xlevels`, `contrasts` and a `call`, or one
#'   made from a matrix.
#' @noRd
new_data_chunk <- function(fit, newdata, na.action = na.pass) {
  if (is.null(fit[["terms"]])) {
    return(new_matrix_chunk(fit, newdata))
  }
  call <- call(
    "model.frame",
    formula = delete.response(fit$terms),
    data = quote(newdata)
  )
  call$offset <- fit$call[["offset"]]
  call["na.action"] <- list(NULL)
  frame <- rethrow(
    handle_missing(eval(call), na.action),
    "bad_data",
    "`newdata` cannot be read"
  )
  frame <- match_variables(frame, fit)
  chunk <- design_chunk(attr(frame, "terms"), frame, fit$contrasts)
  offset <- frame_offset(frame)
  if (!is.null(offset)) {
    chunk$offset <- row_vector(offset, "offset", chunk$n)
  }
  c(
    chunk,
    list(
      row_names = frame_row_names(frame),
      na.action = attr(frame, "na.action")
    )
  )
}

new_matrix_chunk <- function(fit, x) {
  chunk <- matrix_chunk(x)
  if (chunk$p != length(fit$coefficients)) {
    abort(
      "bad_data", "`newdata` has ", chunk$p, " columns, but the fit has ",
      length(fit$coefficients), "."
    )
  }
  if (!is.null(fit$design$offset)) {
    abort(
      "unsupported",
      "The fit has an offset, which a matrix of new rows cannot give."
    )
  }
  c(chunk, list(row_names = rownames(x)))
}

# Gives factors the fit's levels, and checks the types of the other variables.
match_variables <- function(frame, fit) {
  classes <- attr(fit$terms, "dataClasses")
  for (name in intersect(names(frame), names(classes))) {
    x <- frame[[name]]
    levels <- fit$xlevels[[name]]
    if (!is.null(levels)) {
      frame[[name]] <- with_levels(x, levels, name)
    } else if (is.logical(x) && classes[[name]] == "numeric" && all(is.na(x))) {
      frame[[name]] <- as.double(x)
    } else if (
      !classes[[name]] %in% c(.MFclass(x), "character", "factor", "ordered")
    ) {
      abort(
        "bad_data", "`", name, "` was ", classes[[name]],
        " in the fit, but is ", .MFclass(x), " in `newdata`."
      )
    }
  }
  frame
}

with_levels <- function(x, levels, name) {
  codes <- if (is.factor(x)) {
    match(levels(x), levels)[x]
  } else {
    match(as.character(x), levels)
  }
  new <- is.na(codes) & !is.na(x)
  if (any(new)) {
    abort(
      "new_level", "`", name, "` has levels that the fit has not seen: ",
      enumerate(unique(as.character(x[new])), quote = "\""), "."
    )
  }
  structure(codes, levels = levels, class = "factor")
}
