#' Read the `groups` of [hmp_test()]
#'
#' @param groups Vector of labels, or a list of sets.
#' @param values Double vector of the p-values.
#' @return A membership: a list of `tests` and `sets` (integer vectors that pair
#'   a test with a set; `tests = NULL` means 1, 2, 3, ...), `count` and
#'   `labels`.
#' @noRd
read_groups <- function(groups, values) {
  if (is.data.frame(groups)) {
    abort(
      "bad_argument",
      "`groups` must be a vector or a list of sets, not a data frame. ",
      "Pass one column, or the `interaction()` of several."
    )
  }
  if (is.list(groups)) {
    read_sets(groups, values)
  } else {
    number_labels(check_per_test(groups, "groups", values))
  }
}

read_sets <- function(groups, values) {
  labels <- fill_labels(names(groups), seq_along(groups))
  members <- unname(groups)
  odd <- !vapply(members, is.numeric, NA) & !vapply(members, is.character, NA)
  members[odd] <- lapply(members[odd], plain_set, length(values))
  check_not_labels(members, values)
  sets <- rep.int(seq_along(members), lengths(members))
  tests <- locate_members(members, values)
  if (anyNA(tests)) {
    first <- sets[is.na(tests)][1L]
    strays <- members[[first]][is.na(tests[sets == first])]
    abort_stray_members(labels[first], strays, names(values))
  }
  # A test that is listed twice in a set is still one test.
  once <- core_new_to_set(tests, sets, length(values))
  if (!all(once)) {
    tests <- tests[once]
    sets <- sets[once]
  }
  list(tests = tests, sets = sets, count = length(members), labels = labels)
}

plain_set <- function(set, size) {
  if (is.logical(set) && length(set) == size) {
    return(which(set))
  }
  if (!is.null(set) && !is.atomic(set)) {
    abort(
      "bad_argument",
      "Each set in `groups` must be a vector, not ", describe(set), "."
    )
  }
  if (is.factor(set)) as.character(set) else set
}

# tapply() takes a list of labellings, which would pass for sets of indices.
check_not_labels <- function(members, values) {
  full <- length(members) > 0L && all(lengths(members) == length(values))
  if (full && all(vapply(members, anyDuplicated, 0L) > 0L)) {
    abort(
      "bad_argument",
      "`groups` looks like a list of labels, but a list must hold sets of ",
      "tests. Pass one vector of labels, or the `interaction()` of several."
    )
  }
}

abort_stray_members <- function(label, strays, known) {
  advice <- if (is.numeric(strays) && all(strays %in% known)) {
    "Numbers are indices. For names, use `lapply(groups, as.character)`."
  } else if (!is.character(strays)) {
    "A set holds indices into `p`, names of `p`, or one logical for each test."
  } else if (is.null(known)) {
    "`p` has no names."
  } else if (all(strays %in% known)) {
    "`p` has these names more than once."
  } else {
    "To drop untested members, use `lapply(groups, intersect, names(p))`."
  }
  abort(
    "bad_argument", "Set `", label, "` of `groups` has members that do not ",
    "pick out one p-value: ", enumerate(strays), ". ", advice
  )
}

#' The index of every member of every set, or NA if it has none
#'
#' @param members List of vectors.
#' @param values Double vector of the p-values.
#' @noRd
locate_members <- function(members, values) {
  sizes <- lengths(members)
  tests <- rep(NA_integer_, sum(sizes))
  by_name <- vapply(members, is.character, NA)
  if (any(by_name) && !is.null(names(values))) {
    wanted <- unlist(members[by_name], use.names = FALSE)
    tests[rep.int(by_name, sizes)] <- match_unique(wanted, names(values))
  }
  by_index <- vapply(members, is.numeric, NA)
  if (any(by_index)) {
    index <- unlist(members[by_index], use.names = FALSE)
    index[index < 1 | index > length(values) | index != trunc(index)] <- NA
    tests[rep.int(by_index, sizes)] <- as.integer(index)
  }
  tests
}

# As match(), but NA for a string that is missing or is in `known` twice.
match_unique <- function(wanted, known) {
  seen <- core_first_seen(enc2utf8(c(known, wanted)))
  uses <- tabulate(seen$codes[seq_along(known)], length(seen$firsts))
  places <- replace(seen$firsts, uses != 1L, NA)
  found <- places[seen$codes[length(known) + seq_along(wanted)]]
  replace(found, is.na(wanted), NA)
}

#' Number the distinct labels of a vector, in sorted order
#'
#' @param x Atomic vector or factor.
#' @return A membership, as from `read_groups()`.
#' @noRd
number_labels <- function(x) {
  if (is.factor(x)) {
    labels <- structure(
      seq_along(levels(x)),
      levels = levels(x),
      class = class(x)
    )
    return(list(sets = as.integer(x), count = length(labels), labels = labels))
  }
  seen <- core_first_seen(x)
  labels <- unname(x[seen$firsts])
  key <- unclass(labels)
  if (is.character(key)) {
    key <- enc2utf8(key)
  }
  sorted <- order(key, na.last = NA, method = "radix")
  # Labels that are equal but stored differently now lie side by side.
  starts <- core_equal_runs(key[sorted], length(sorted))
  ranks <- rep(NA_integer_, length(labels))
  ranks[sorted] <- findInterval(seq_along(sorted), starts)
  list(
    sets = ranks[seen$codes],
    count = length(starts),
    labels = labels[sorted[starts]]
  )
}

#' A list of each set's tests
#'
#' @param membership List from `read_groups()`.
#' @noRd
members_by_set <- function(membership) {
  tests <- membership$tests
  if (is.null(tests)) {
    tests <- seq_along(membership$sets)
  }
  levels <- as.character(seq_len(membership$count))
  unname(split(
    tests,
    structure(membership$sets, levels = levels, class = "factor")
  ))
}

#' Cut a vector into a list of consecutive pieces
#'
#' @param tests Integer vector, whose names are kept.
#' @param sizes Integer vector of the pieces' lengths.
#' @noRd
cut_into_sets <- function(tests, sizes) {
  members_by_set(list(
    tests = tests,
    sets = rep.int(seq_along(sizes), sizes),
    count = length(sizes)
  ))
}
