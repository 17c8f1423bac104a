# Contrasts that a cluster-robust covariance cannot measure.
#
# If a contrast cannot be estimated without some one cluster, the fit leaves
# that cluster no residual in its direction, and the sandwich misses that part
# of the variance. A covariance with such directions has the attribute "blind":
# the inverse information in `all` directions, and its part in the `unseen`.

#' @param root Matrix: the sandwich's root.
#' @param saturated Matrix: the projection on those directions.
#' @noRd
mark_blind <- function(covariance, root, saturated) {
  if (isTRUE(sum(diag(saturated)) > 0.5)) {
    attr(covariance, "blind") <- list(
      all = tcrossprod(root),
      unseen = root %*% tcrossprod(saturated, root)
    )
  }
  covariance
}

#' @param variances Function that takes a covariance of the coordinates to the
#'   variances of some contrasts.
#' @return A logical for each contrast, or one FALSE for all.
#' @noRd
is_blind <- function(covariance, variances) {
  blind <- attr(covariance, "blind")
  if (is.null(blind)) {
    return(FALSE)
  }
  share <- variances(blind$unseen) / variances(blind$all)
  !is.na(share) & share > 1e-6
}

blind_contrasts <- function(covariance, contrasts) {
  is_blind(covariance, function(x) colSums(contrasts * x %*% contrasts))
}

blind_coefficients <- function(fit, covariance) {
  is.finite(fit$coefficients) &
    blind_contrasts(covariance, coordinate_contrasts(fit$core$basis))
}

# Changes of the coefficients, in columns, that only one cluster would notice.
blind_directions <- function(fit, covariance) {
  unseen <- attr(covariance, "blind")$unseen
  if (is.null(unseen)) {
    return(NULL)
  }
  count <- round(sum(unseen * fit$core$information))
  vectors <- eigen(unseen, symmetric = TRUE)$vectors
  core_to_coefficients(fit$core$basis, vectors[, seq_len(count), drop = FALSE])
}

# Separation can leave a direction to one cluster by taking the others' weight
# away. CR2P's pseudo-events are made for that, so it keeps only the directions
# that are blind under equal weights too.
blind_by_design <- function(covariance, sandwich) {
  if (is.null(attr(covariance, "blind"))) {
    return(covariance)
  }
  attr(covariance, "blind") <- NULL
  source <- sandwich$source
  core <- sandwich$core[c("basis", "coordinates")]
  core$information <- gee_equations(source, least_squares, core)$information
  even <- new_sandwich(source, least_squares, core, "CR2", sandwich$clusters)
  saturated <- sandwich_sums(even, NULL, joint = FALSE)$saturated
  spectrum <- eigen(saturated, symmetric = TRUE)
  free <- even$root %*% spectrum$vectors[, spectrum$values > 0.5, drop = FALSE]
  whitened <- crossprod(sandwich$root, sandwich$core$information %*% free)
  mark_blind(covariance, sandwich$root, tcrossprod(qr.Q(qr(whitened, tol = 0))))
}

blind_note <- function(fit, covariance) {
  blind <- which(blind_coefficients(fit, covariance))
  if (length(blind) > 0L) {
    paste0(
      "No cluster-robust standard error exists for ",
      enumerate(names(fit$coefficients)[blind] %||% blind), ": a single ",
      "cluster decides part of the estimate, and leaves no residual to ",
      "measure it by. `vcov = \"model\"` gives one that trusts the model."
    )
  }
}

# For packages that cannot work with a covariance that is partly NA.
refuse_blind <- function(fit, covariance) {
  note <- blind_note(fit, covariance)
  if (!is.null(note)) abort("one_cluster", note)
}
