# Values as messages and printed results show them.

describe <- function(x) {
  if (is.null(x) || (is.atomic(x) && length(x) == 1L && !is.object(x))) {
    return(deparse1(as.vector(x)))
  }
  paste0("an object of class ", class(x)[1L], " and length ", length(x))
}

#' List the first few items in a message: "3, 8, 9 and 12 more"
#'
#' @param items Atomic vector.
#' @param most Integer: how many to show.
#' @param quote String put on both sides of each item.
#' @noRd
enumerate <- function(items, most = 5L, quote = "") {
  shown <- toString(paste0(quote, utils::head(items, most), quote))
  hidden <- length(items) - most
  if (hidden > 0) paste(shown, "and", hidden, "more") else shown
}

#' Name rows in a message: "row 3" or "rows 3, 8"
#'
#' @param rows Integer or character vector.
#' @noRd
name_rows <- function(rows) {
  paste(if (length(rows) == 1L) "row" else "rows", enumerate(rows))
}

# "1 window", or "12,000 windows"
count_of <- function(count, noun) {
  paste0(
    format(count, big.mark = ",", scientific = FALSE), " ", noun,
    if (count != 1) "s"
  )
}

# A matrix may have no column names.
column_labels <- function(names, columns) {
  names[columns] %||% paste("column", columns)
}

#' Format numbers that may be too small or too large for a double
#'
#' @param log_x Double vector of natural logarithms.
#' @param digits Whole number of significant digits.
#' @noRd
format_from_log <- function(log_x, digits) {
  text <- sprintf("%.*g", as.integer(digits), exp(log_x))
  far <- which(is.finite(log_x) & abs(log_x) > 700)
  decades <- log_x[far] / log(10)
  mantissa <- signif(10^(decades - floor(decades)), digits)
  carry <- mantissa >= 10
  text[far] <- sprintf(
    "%se%+.15g",
    ifelse(carry, 1, mantissa),
    floor(decades) + carry
  )
  setNames(text, names(log_x))
}

family_label <- function(family) {
  parameter <- family_parameter(family) %||% NA
  paste0(
    family$family[1L],
    if (!is.na(parameter)) paste0("(", format(parameter, digits = 4L), ")"),
    if (is.character(family$varfun)) paste0(", variance ", family$varfun), ", ",
    family$link, " link"
  )
}

model_label <- function(fit) {
  if (is.null(fit[["terms"]])) {
    return(paste(length(fit$coefficients), "columns"))
  }
  deparse1(formula(fit$terms))
}

#' Labels, with defaults for those that are missing or empty
#'
#' @param labels Character, or NULL for none.
#' @param defaults Vector with a value for each.
#' @noRd
fill_labels <- function(labels, defaults) {
  if (is.null(labels)) {
    return(defaults)
  }
  blank <- which(is.na(labels) | !nzchar(labels))
  replace(labels, blank, defaults[blank])
}

aliased_names <- function(fit) {
  names(fit$coefficients)[fit$aliased] %||% which(fit$aliased)
}

print_heading <- function(x) {
  if (!is.null(x[["call"]])) {
    cat("Call:", deparse(x$call, nlines = 8L), "", sep = "\n")
  }
  cat("Family: ", family_label(x$family), "\n\nCoefficients:\n", sep = "")
}
