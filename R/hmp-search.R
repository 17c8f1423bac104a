#' Find the smallest significant sets of p-values
#'
#' The multilevel test. Every set whose adjusted p-value is at most `alpha` is
#' declared to hold at least one false null hypothesis, and the chance of any
#' wrong declaration is that of the calibration: see [hmp_test()]. A set that
#' contains a significant set is significant too, so only the smallest are
#' reported.
#'
#' @section The three searches:
#' * **Among all subsets**, by default. The first row is the smallest
#'   significant set, made of the tests with the largest `weight / p`. Each
#'   later row is the smallest among the tests that are left.
#' * **Down a `hierarchy`**: the significant nodes that have no significant
#'   child. An `hclust` tree goes down to single tests. Labels go down to the
#'   finest level given, so add `names(p)` as a last level to reach single
#'   tests. The root, `"(all)"`, is reported if nothing below it is significant.
#' * **Along `position`**: significant intervals, `start <= position <= end`,
#'   that hold no shorter one. Tests at one position stay together. Such
#'   intervals often overlap, so by default the shortest is taken first, then
#'   the shortest that avoids it, and so on.
#'
#' Unless `overlap = TRUE` the sets share no test, so their number is a lower
#' confidence bound on the number of false null hypotheses. A set does not say
#' which of its members are the false ones.
#'
#' @inheritParams hmp_test
#' @param ... Unused: the arguments after it must be named.
#' @param alpha Number: the family-wise level, from 1e-250 up to but without 1.
#' @param hierarchy `NULL`; an [hclust] tree, a [dendrogram] or a tree from the
#'   cluster package, with a leaf for each test, matched by name if both have
#'   names; or labels as long as `p`, as one vector or as a data frame or list
#'   of them from the coarsest level to the finest. A label is read within its
#'   parent, and `NA` skips a level.
#' @param position `NULL`, or a numeric vector as long as `p`, in any order.
#' @param chromosome `NULL`, or a vector of labels as long as `p`. No interval
#'   spans two chromosomes.
#' @param overlap Logical: report all the intervals that hold no shorter one?
#' @return An object of class `hmp_search`, which is also the [hmp_test()] of
#'   all of `p`. [as.data.frame()][hmp-methods] gives a row for each set, with
#'   its `level` (for labels), `height` (for a tree), or `chromosome`, `start`
#'   and `end`. The element `members` lists each row's indices into `p`; it is
#'   `NULL` if `overlap = TRUE`.
#' @inherit hmp_test references
#' @examples
#' p <- c(a = 0.001, b = 0.3, c = 0.008, d = 0.009, e = 0.7, f = 0.5)
#' found <- hmp_search(p)
#' found
#' found$members
#'
#' hmp_search(p, hierarchy = list(
#'   pathway = c("x", "x", "y", "y", "y", "y"),
#'   gene = c("g1", "g2", "g3", "g4", "g4", "g5")
#' ))
#' hmp_search(p, position = c(10, 20, 35, 40, 80, 95))
#' @export
hmp_search <- function(
  p,
  ...,
  alpha = 0.05,
  hierarchy = NULL,
  position = NULL,
  chromosome = NULL,
  overlap = FALSE,
  weights = NULL,
  L = length(p),
  scale = c("p", "log", "neglog10"),
  na.rm = FALSE,
  calibration = c("landau", "direct", "exact", "worst_case")
) {
  check_no_dots(...)
  check_flag(overlap, "overlap")
  if (!is.null(hierarchy) && !is.null(position)) {
    abort("bad_argument", "Give `hierarchy` or `position`, not both.")
  }
  if (is.null(position) && (overlap || !is.null(chromosome))) {
    abort("bad_argument", "`chromosome` and `overlap` need `position`.")
  }
  tests <- read_tests(p, weights, scale, na.rm)
  family <- family_of_tests(tests, if (!missing(L)) L, calibration)
  critical <- core_hmp_critical(check_hmp_alpha(alpha), family)
  found <- if (!is.null(position)) {
    search_intervals(tests, critical, position, chromosome, overlap)
  } else if (!is.null(hierarchy)) {
    search_hierarchy(tests, critical, hierarchy)
  } else {
    search_subsets(tests, critical)
  }
  new_hmp_test(
    tests,
    family,
    substitute(p),
    list(
      sets = tabulate_sets(found$labels, found$totals, family),
      unit = if (is.null(position)) "set" else "interval",
      adjust = TRUE,
      set_calibration = family$calibration,
      alpha = alpha,
      members = if (!overlap) list_members(found, tests),
      track = found$track
    ),
    "hmp_search"
  )
}

#' The searches
#'
#' @param tests List from `read_tests()`.
#' @param critical Number: the evidence that makes a set significant.
#' @param hierarchy,position,chromosome,overlap As in [hmp_search()].
#' @return A list of the sets' `totals`, `labels` (a list of columns) and
#'   `members` (their tests, set after set), and for intervals the `track`.
#' @noRd
search_subsets <- function(tests, critical) {
  found <- core_hmp_search_subsets(tests, critical, runtime())
  c(found, list(labels = list(group = name_by_first_member(found, tests))))
}

search_hierarchy <- function(tests, critical, hierarchy) {
  merges <- inherits(hierarchy, c("hclust", "dendrogram", "twins"))
  read <- if (merges) tree_of_merges else tree_of_labels
  tree <- read(hierarchy, tests)
  found <- core_hmp_search_tree(tests, tree, critical)
  owner <- found$owners[tree$sets]
  inside <- which(owner > 0L & !is.na(tests$values), useNames = FALSE)
  found$members <- inside[order(owner[inside])]
  c(found, list(labels = tree$describe(found)))
}

search_intervals <- function(tests, critical, position, chromosome, overlap) {
  track <- sorted_track(tests, position, chromosome)
  found <- core_hmp_search_intervals(
    tests_along(tests, track),
    track,
    critical,
    overlap,
    runtime()
  )
  places <- if (!overlap) places_in(found)
  list(
    totals = found$totals,
    members = if (is.null(track$index)) places else track$index[places],
    labels = locate_stretches(found, track),
    track = track
  )
}

# Names each set, and each of its tests if `p` has names.
list_members <- function(found, tests) {
  members <- found$members
  if (!is.null(names(tests$values))) {
    names(members) <- name_tests(tests, members)
  }
  setNames(cut_into_sets(members, found$totals$n), found$labels$group)
}

first_members <- function(found) {
  sizes <- found$totals$n
  found$members[cumsum(sizes) - sizes + 1L]
}

# "rs12", or "rs12 and 3 more"
name_by_first_member <- function(found, tests) {
  labels <- name_tests(tests, first_members(found))
  others <- found$totals$n - 1L
  several <- others > 0L
  replace(
    labels,
    several,
    paste(labels[several], "and", others[several], "more")
  )
}
