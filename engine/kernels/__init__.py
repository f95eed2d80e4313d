"""How kernels are compiled and cached, and the form of rules that they take."""
