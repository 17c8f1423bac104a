# The columns that model.matrix() would build, as the blocks of a chunk. Numeric
# variables are used where they lie and factors stay as codes, so a factor's
# cost does not grow with its number of levels.
#
# A coding is a variable's or a term's `names` and `blocks`, with its columns
# numbered from 1.

#' @param terms A terms object whose variables are the first columns of `frame`.
#' @param frame A model frame.
#' @param contrasts Named list, as for `model.matrix()`, or NULL.
#' @return A chunk, with `assign`, `contrasts` and `xlevels` too.
#' @noRd
design_chunk <- function(terms, frame, contrasts = NULL) {
  contrasts <- check_contrasts(contrasts, names(frame))
  pattern <- attr(terms, "factors")
  labels <- rownames(pattern)
  variables <- .subset(frame, seq_along(labels))
  if (length(pattern) > 0L) {
    pattern[attr(terms, "response"), ] <- 0L
  }
  used <- if (length(pattern) > 0L) {
    .rowSums(pattern, nrow(pattern), ncol(pattern)) > 0
  }
  plain <- vapply(variables, function(x) is.numeric(x) && !is.object(x), NA)
  for (k in which(used & !plain)) {
    variables[[k]] <- as_predictor(variables[[k]], names(variables)[k])
  }
  is_factor <- used & !plain & vapply(variables, is.factor, NA)

  intercept <- attr(terms, "intercept") == 1L
  if (!intercept && any(is_factor)) {
    # The first factor takes the intercept's place.
    pattern[which(pattern > 0L & is_factor)[1L]] <- 2L
  }
  if (any(is_factor)) {
    check_column_count(intercept + count_columns(variables, pattern, contrasts))
  }
  for (k in which(is_factor)) {
    name <- names(variables)[k]
    variables[[k]] <- with_contrasts(variables[[k]], name, contrasts[[name]])
  }
  codings <- lapply(seq_along(attr(terms, "term.labels")), function(term) {
    code_term(variables, labels, pattern[, term])
  })
  if (intercept) {
    ones <- list(names = "(Intercept)", blocks = list(list(columns = 1L)))
    codings <- c(list(ones), codings)
  }
  chunk <- join_codings(codings, .row_names_info(frame, 2L))
  chunk$assign <- chunk$assign - intercept
  if (any(is_factor)) {
    chunk$contrasts <- lapply(variables[is_factor], attr, "contrasts")
    logical <- vapply(.subset(frame, which(is_factor)), is.logical, NA)
    chunk$xlevels <- lapply(variables[is_factor][!logical], levels)
  }
  chunk
}

# Gives those that apply. update() may have dropped the others' variables.
check_contrasts <- function(contrasts, variables) {
  if (length(contrasts) == 0L) {
    return()
  }
  if (!is.list(contrasts) || !all(nzchar(names(contrasts) %||% ""))) {
    abort(
      "bad_argument",
      "`contrasts` must be a list named by factors of the model."
    )
  }
  absent <- !names(contrasts) %in% variables
  if (any(absent)) {
    warn(
      "contrasts_dropped", "The model has no ",
      enumerate(names(contrasts)[absent], quote = "`"),
      ", so those contrasts are not used."
    )
  }
  contrasts[!absent]
}

# Counted first, because the contrasts of many levels are large matrices.
count_columns <- function(variables, pattern, contrasts) {
  widths <- rep(1, ncol(pattern))
  for (k in seq_along(variables)) {
    x <- variables[[k]]
    choices <- c(1, NCOL(x), NCOL(x))
    if (is.factor(x)) {
      given <- contrasts[[names(variables)[k]]] %||% attr(x, "contrasts")
      choices <- c(1, ncol(given) %||% (nlevels(x) - 1), nlevels(x))
    }
    widths <- widths * choices[pattern[k, ] + 1L]
  }
  sum(widths)
}

# Gives a factor or bare numbers.
as_predictor <- function(x, name) {
  if (is.character(x)) {
    x <- factor(x)
  }
  if (is.logical(x) && !is.matrix(x)) {
    x <- structure(x + 1L, levels = c("FALSE", "TRUE"), class = "factor")
  }
  if (!is.factor(x)) {
    if (!typeof(x) %in% c("double", "integer", "logical")) {
      abort(
        "bad_data", "`", name, "` is ", typeof(x), ", not numeric or a factor."
      )
    }
    return(if (is.matrix(x)) unclass(x) else as.double(x))
  }
  if (nlevels(x) < 2L) {
    abort(
      "bad_data", "`", name, "` needs at least two levels, but has ",
      nlevels(x), " in the rows that are used."
    )
  }
  check_level_count(nlevels(x), name)
  x
}

with_contrasts <- function(x, name, contrast) {
  contrast <- contrast %||%
    attr(x, "contrasts") %||%
    as.character(getOption("contrasts"))[1L + is.ordered(x)]
  rethrow(
    contrasts(x, if (is.matrix(contrast)) ncol(contrast)) <- contrast,
    "bad_argument",
    paste0("The contrasts of `", name, "` cannot be used")
  )
  x
}

check_level_count <- function(count, name) {
  if (count - 1L > most_columns) {
    abort(
      "too_large", "`", name, "` has ", count, " levels, and the limit is ",
      most_columns,
      " columns. Is it a number or an identifier that was read as text?"
    )
  }
}

#' @param coded Integer per variable: 0 if it is not in the term, 1 for
#'   contrasts and 2 for an indicator per level.
#' @noRd
code_term <- function(variables, labels, coded) {
  term <- NULL
  for (k in which(coded > 0L)) {
    x <- variables[[k]]
    coding <- if (is.factor(x)) {
      code_factor(x, labels[k], coded[k] == 1L)
    } else {
      code_numeric(x, labels[k])
    }
    term <- if (is.null(term)) coding else interact(term, coding)
  }
  term
}

code_numeric <- function(x, label) {
  columns <- seq_len(NCOL(x))
  list(
    names = if (length(columns) == 1L) {
      label
    } else {
      paste0(label, colnames(x) %||% columns)
    },
    blocks = list(list(values = x, columns = columns))
  )
}

code_factor <- function(x, label, by_contrasts) {
  if (!by_contrasts || identical(attr(x, "contrasts"), "contr.treatment")) {
    columns <- seq_len(nlevels(x)) - by_contrasts
    return(list(
      names = paste0(label, levels(x)[columns > 0L]),
      blocks = list(list(codes = x, columns = columns))
    ))
  }
  contrast <- rethrow(
    contrasts(x),
    "bad_argument",
    paste("The contrasts of", label, "cannot be used")
  )
  list(
    names = paste0(label, colnames(contrast) %||% seq_len(ncol(contrast))),
    blocks = list(contrast_block(x, unname(contrast) + 0))
  )
}

contrast_block <- function(x, contrast) {
  columns <- seq_len(ncol(contrast))
  entries <- rowSums(contrast != 0)
  if (all(contrast %in% 0:1) && all(entries <= 1)) {
    return(list(codes = x, columns = as.integer(contrast %*% columns)))
  }
  block <- list(codes = x, contrast = contrast, columns = columns)
  # A sparse entry costs about as much as eight dense ones.
  is_sparse <- isTRUE(8 * mean(entries[x]) <= length(columns))
  if (is_sparse) block else written_out(block)
}

written_out <- function(block) {
  if (is.null(block$contrast)) {
    return(block)
  }
  list(
    values = block$contrast[block$codes, , drop = FALSE],
    columns = block$columns
  )
}

# The first coding's columns vary fastest.
interact <- function(first, second) {
  width <- length(first$names)
  check_column_count(as.double(width) * length(second$names))
  left <- single_blocks(first)
  products <- lapply(single_blocks(second), function(b) {
    lapply(left, multiply_blocks, b, width)
  })
  list(
    names = as.vector(outer(first$names, second$names, paste, sep = ":")),
    blocks = unlist(products, recursive = FALSE)
  )
}

# Splits matrices, so that each block has one value per row.
single_blocks <- function(coding) {
  split <- lapply(lapply(coding$blocks, written_out), function(block) {
    if (!is.matrix(block$values)) {
      return(list(block))
    }
    lapply(seq_along(block$columns), function(j) {
      list(values = block$values[, j], columns = block$columns[j])
    })
  })
  unlist(split, recursive = FALSE)
}

multiply_blocks <- function(a, b, width) {
  codes <- a$codes %||% b$codes
  if (!is.null(a$codes) && !is.null(b$codes)) {
    codes <- as.integer(a$codes) +
      (as.integer(b$codes) - 1L) * length(a$columns)
  }
  values <- a$values %||% b$values
  if (!is.null(values)) {
    values <- as.double(values)
  }
  if (!is.null(a$values) && !is.null(b$values)) {
    values <- values * b$values
  }
  columns <- outer(a$columns, b$columns, function(i, j) {
    (i + (j - 1L) * width) * (i > 0L & j > 0L)
  })
  list(values = values, codes = codes, columns = as.vector(columns))
}

join_codings <- function(codings, n) {
  names <- character()
  blocks <- list()
  widths <- integer(length(codings))
  for (k in seq_along(codings)) {
    for (block in codings[[k]]$blocks) {
      block$columns <- block$columns + length(names) * (block$columns > 0L)
      blocks[[length(blocks) + 1L]] <- block
    }
    widths[k] <- length(codings[[k]]$names)
    names <- c(names, codings[[k]]$names)
  }
  check_column_count(length(names))
  c(
    new_chunk(n, names, blocks),
    list(assign = rep.int(seq_along(widths), widths))
  )
}
