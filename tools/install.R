# Installs quasifit and whatever it needs.
source("tools/setup.R")
install_quasifit()
