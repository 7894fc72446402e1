//! Small libraries in small repositories, and the verdict on each helper.
