#' Add a checked response, with its weights and offset, to a chunk
#'
#' Rows of zero weight are left out of `rows`, so nothing is computed on them.
#'
#' @param chunk A chunk with a design.
#' @param engine The value of `family_engine()`.
#' @param given List of `y`, `weights`, `offset`, `etastart` and `mustart`, as
#'   the user gave them.
#' @param row_names Character, or NULL to name rows by number in messages.
#' @noRd
add_response <- function(chunk, engine, given, row_names = NULL) {
  n <- chunk$n
  chunk["row_names"] <- list(row_names)
  if (!is.null(given$weights)) {
    chunk$weights <- row_vector(given$weights, "weights", n)
  }
  if (!is.null(given$offset)) {
    chunk$offset <- row_vector(given$offset, "offset", n)
    if (!is.finite(sum(chunk$offset))) check_offset(chunk)
  }
  if (!is.null(given$etastart) || !is.null(given$mustart)) {
    chunk$etastart <- starting_predictor(given, engine$family, n)
  }
  y <- given$y
  if (engine$own_initialize) {
    chunk <- initialize_response(chunk, y, engine$family)
  } else if (is.double(y) && is.null(attributes(y)) && length(y) == n) {
    chunk$y <- y
  } else {
    chunk <- convert_response(chunk, y, engine$variance$support == "unit")
  }

  survey <- core_survey_response(chunk$y, chunk$weights)
  bounds <- engine$variance$bounds
  valid <- is.finite(survey$weighted_sum) &&
    survey$least_weight >= 0 &&
    survey$lowest >= bounds[1L] &&
    survey$highest <= bounds[2L]
  if (!valid) {
    check_response(chunk, engine)
  }
  if (survey$rows < n) {
    chunk$rows <- which(chunk$weights > 0)
  }
  if (!is.null(engine$variance$callback)) {
    check_variance_at_response(chunk, engine)
  }
  chunk$survey <- survey
  chunk
}

row_vector <- function(x, name, n) {
  if (!is.numeric(x) && !is.logical(x) && !inherits(x, "difftime")) {
    abort(
      "bad_data", vector_label(name), " must be numeric, not ", describe(x),
      ".", if (name == "y" && is.character(x)) " Make classes a factor()."
    )
  }
  if (length(x) != n) {
    abort(
      "bad_data", vector_label(name), " must have a value for each of the ", n,
      " rows, but has ", length(x), "."
    )
  }
  as.double(x)
}

# In a formula the response has a name of the user's.
vector_label <- function(name) {
  if (name == "y") "The response" else paste0("`", name, "`")
}

starting_predictor <- function(given, family, n) {
  if (!is.null(given$etastart)) {
    return(row_vector(given$etastart, "etastart", n))
  }
  mu <- row_vector(given$mustart, "mustart", n)
  rep_len(as.double(probe(family$linkfun, mu)), n)
}

convert_response <- function(chunk, y, proportions) {
  if (NCOL(y) > 2L) {
    abort(
      "bad_data", "The response has ", NCOL(y), " columns. It must have one, ",
      "or two for successes and failures."
    )
  }
  if (is.data.frame(y) && length(y) == 1L) {
    y <- y[[1L]]
  }
  if ((is.factor(y) || NCOL(y) == 2L) && !proportions) {
    abort(
      "bad_data", "A response that is a factor or has two columns needs a ",
      "family for proportions, such as binomial()."
    )
  }
  if (is.factor(y)) {
    y <- as.integer(y) != 1L
  }
  if (NCOL(y) != 2L) {
    chunk$y <- row_vector(y, "y", chunk$n)
    return(chunk)
  }
  successes <- row_vector(y[, 1L, drop = TRUE], "y", chunk$n)
  failures <- row_vector(y[, 2L, drop = TRUE], "y", chunk$n)
  trials <- successes + failures
  reject_rows(chunk, !is.finite(trials), "The response is missing or infinite")
  reject_rows(
    chunk, successes < 0 | failures < 0, "The response has a negative count"
  )
  chunk$y <- successes / (trials + (trials == 0))
  if (!is.null(chunk$weights)) {
    reject_rows(chunk, chunk$weights < 0, "`weights` are negative")
    chunk$trials <- trials
  }
  chunk$weights <- trials * (chunk$weights %||% 1)
  chunk
}

# Runs a family's own `initialize`, which may check or recode the response.
initialize_response <- function(chunk, y, family) {
  ones <- rep(1, chunk$n)
  state <- list2env(
    list(
      y = y,
      weights = chunk$weights %||% ones,
      nobs = chunk$n,
      nvars = chunk$p,
      n = ones,
      offset = chunk$offset,
      family = family,
      start = NULL,
      etastart = ones,
      mustart = NULL
    ),
    parent = asNamespace("stats")
  )
  delayedAssign("x", dense_design(chunk), assign.env = state)
  rethrow(
    eval(family$initialize, state),
    "bad_data",
    "The family rejects the response"
  )
  chunk$weights <- row_vector(state$weights, "weights", chunk$n)
  if (any(state$n != 1)) {
    chunk$trials <- as.double(state$n)
  }
  convert_response(chunk, state$y, TRUE)
}

#' Stop if any row is at fault, and name the first few
#'
#' @param bad Logical, one per stored row.
#' @param ... Strings that say what is wrong.
#' @noRd
reject_rows <- function(chunk, bad, ...) {
  rows <- which(bad)
  if (length(rows) > 0L) {
    abort(
      "bad_data", ..., " in ", name_rows(chunk$row_names[rows] %||% rows), ".",
      data = list(rows = rows)
    )
  }
}

counted_rows <- function(chunk) (chunk$weights %||% 1) != 0

check_offset <- function(chunk) {
  reject_rows(
    chunk, !is.finite(chunk$offset) & counted_rows(chunk),
    "The offset is missing or infinite"
  )
}

check_response <- function(chunk, engine) {
  reject_rows(
    chunk, !is.finite(chunk$weights), "`weights` are missing or infinite"
  )
  reject_rows(chunk, chunk$weights < 0, "`weights` are negative")
  counted <- counted_rows(chunk)
  y <- chunk$y
  bounds <- engine$variance$bounds
  reject_rows(
    chunk, counted & !is.finite(y), "The response is missing or infinite"
  )
  reject_rows(
    chunk, counted & (y < bounds[1L] | y > bounds[2L]), "The ",
    engine$family$family, " family needs a response that is ",
    if (bounds[2L] == 1) {
      "between 0 and 1"
    } else if (bounds[1L] > 0) {
      "positive"
    } else {
      "not negative"
    },
    ", which fails"
  )
  abort("bad_data", "The response or the weights are too large to add up.")
}

# A variance written in R may be zero at a response, but not negative.
check_variance_at_response <- function(chunk, engine) {
  variance <- suppressWarnings(call_member(engine$family, "variance", chunk$y))
  reject_rows(
    chunk, counted_rows(chunk) & variance < 0,
    "The variance function is not positive at the response"
  )
}

# Looks for what made a pass over the design come back invalid.
check_design <- function(chunk) {
  p <- column_count(chunk)
  rows <- used_rows(chunk)
  sums <- core_multiply(chunk, identity_basis(p), numeric(p), runtime())
  bad <- rows[!is.finite(sums)]
  if (length(bad) == 0L) {
    return()
  }
  first <- dense_design(with_rows(chunk, utils::head(bad, 100L)))
  columns <- which(colSums(!is.finite(first)) > 0)
  reject_rows(
    chunk, seq_len(chunk$n) %in% bad, "Predictors (",
    enumerate(column_labels(column_names(chunk), columns)),
    ") are missing or infinite"
  )
}
