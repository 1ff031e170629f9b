/* The precision of every kernel. */
typedef float real;
