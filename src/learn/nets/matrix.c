#include "learn/nets/matrix.h"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#if __has_include(<cblas.h>)
#include <cblas.h>
#else
#include <cblas-netlib.h> /* Its name in a package that is only unpacked. */
#endif
#ifdef __x86_64__
#include <dnnl.h>
#endif

#include "base/memory.h"

enum {
    PANEL = 504 /* Columns of a Gram matrix that one call takes. */
};

static struct {
    __typeof__(cblas_sgemm) *sgemm;
    __typeof__(cblas_dgemm) *dgemm;
    __typeof__(cblas_dsyrk) *dsyrk;
    void (*dposv)(const char *triangle, const int *size, const int *count, double *a, const int *a_stride, double *b,
                  const int *b_stride, int *failure, size_t triangle_length);
    bool loaded;
} blas;

/* On x86-64, oneDNN's kernels are up to twice as fast as those that OpenBLAS picks.  Elsewhere they are slower. */
#ifdef __x86_64__
static __typeof__(dnnl_sgemm) *onednn_sgemm; /* NULL where it is not installed. */

static void load_onednn(void)
{
    char file[32];
    snprintf(file, sizeof file, "libdnnl.so.%d", DNNL_VERSION_MAJOR);
    void *library = dlopen(file, RTLD_LAZY);
    onednn_sgemm = library ? dlsym(library, "dnnl_sgemm") : NULL;
}
#endif

static void load(void)
{
    /* Or it would start threads, which spin for a while though they never get work. */
    bool unset = !getenv("OPENBLAS_NUM_THREADS");
    setenv("OPENBLAS_NUM_THREADS", "1", false);
    void *library = dlopen("libopenblas.so.0", RTLD_NOW);
    if (unset) {
        unsetenv("OPENBLAS_NUM_THREADS");
    }
    if (!library) {
        return;
    }
    blas.sgemm = dlsym(library, "cblas_sgemm");
    blas.dgemm = dlsym(library, "cblas_dgemm");
    blas.dsyrk = dlsym(library, "cblas_dsyrk");
    blas.dposv = dlsym(library, "dposv_");
    void (*set_threads)(int) = dlsym(library, "openblas_set_num_threads");
    blas.loaded = blas.sgemm && blas.dgemm && blas.dsyrk && blas.dposv && set_threads;
    if (blas.loaded) {
        int ours = omp_get_max_threads(); /* OpenBLAS's OpenMP build would set that too. */
        set_threads(1);
        omp_set_num_threads(ours);
    }
}

bool fog_matrix_load(struct fog_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return blas.loaded ||
           fog_fail(err, "this method needs OpenBLAS, and libopenblas.so.0 does not load; install libopenblas0");
}

void fog_matrix_multiply(enum fog_transpose transpose, size_t m, size_t n, size_t k, const float *a, const float *b,
                         float keep, float *c)
{
    bool turn_a = transpose == FOG_TRANSPOSE_A, turn_b = transpose == FOG_TRANSPOSE_B;
#ifdef __x86_64__
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_onednn);
    if (onednn_sgemm && k > 0) { /* With nothing to sum, it would leave c as it is. */
        int ours = omp_get_max_threads();
        omp_set_num_threads(1);
        dnnl_status_t status = onednn_sgemm(turn_a ? 'T' : 'N', turn_b ? 'T' : 'N', (int)m, (int)n, (int)k, 1, a,
                                            (int)(turn_a ? m : k), b, (int)(turn_b ? k : n), keep, c, (int)n);
        omp_set_num_threads(ours);
        if (status == dnnl_success) {
            return;
        }
    }
#endif
    blas.sgemm(CblasRowMajor, turn_a ? CblasTrans : CblasNoTrans, turn_b ? CblasTrans : CblasNoTrans, (int)m, (int)n,
               (int)k, 1, a, (int)(turn_a ? m : k), b, (int)(turn_b ? k : n), keep, c, (int)n);
}

void fog_matrix_add_gram(const double *a, size_t n_rows, size_t width, double *gram)
{
    int stride = (int)width, n_panels = (stride + PANEL - 1) / PANEL;
#pragma omp parallel for schedule(dynamic) collapse(2)
    for (int apart = n_panels - 1; apart >= 0; apart--) { /* The diagonal, which is half the work, comes last. */
        for (int panel = 0; panel < n_panels; panel++) {
            int top = panel * PANEL, left = top + apart * PANEL, across = FOG_MIN(PANEL, stride - left);
            if (apart == 0) {
                blas.dsyrk(CblasRowMajor, CblasUpper, CblasTrans, across, (int)n_rows, 1, a + top, stride, 1,
                           gram + top * width + left, stride);
            } else if (across > 0) {
                blas.dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, PANEL, across, (int)n_rows, 1, a + top, stride,
                           a + left, stride, 1, gram + top * width + left, stride);
            }
        }
    }
}

bool fog_matrix_solve(double *a, size_t size, size_t stride, double *b, size_t count)
{
    int n = (int)size, failure = 0;
    blas.dposv("L", &n, &(int){(int)count}, a, &(int){(int)stride}, b, &n, &failure,
               1); /* Fortran's lower is our upper. */
    return failure == 0;
}
