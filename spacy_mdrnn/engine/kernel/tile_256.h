/* `add_tile` for x86's vectors of 256 bits. The file that includes this defines `add_groups`,
   which adds the dot products of two groups of inputs to a vector of sums. */

TARGET INLINE void add_tile(const Matrix *matrix, int first, const int32_t *inputs,
                            const float *units, float *out, const int rows, const int bits) {
    const size_t groups = matrix->groups;
    const __m256i *weights = (const __m256i *)(matrix->weights + first * groups);
    __m256i sums[TILE_ROWS][VECTORS];
    for (int v = 0; v < VECTORS; v++) {
        __m256i start = _mm256_loadu_si256((const __m256i *)(matrix->starts + first) + v);
        for (int row = 0; row < rows; row++) sums[row][v] = start;
    }
    for (size_t group = 0; group < groups; group += 2, weights += 2 * VECTORS)
        for (int row = 0; row < rows; row++)
            for (int v = 0; v < VECTORS; v++)
                sums[row][v] =
                    add_groups(sums[row][v], inputs + row * groups + group, weights + v, bits);
    for (int row = 0; row < rows; row++)
        for (int v = 0; v < VECTORS; v++) {
            float *at = out + (size_t)row * matrix->stride + first + 8 * v;
            __m256 scales = _mm256_mul_ps(_mm256_loadu_ps(matrix->scales + first + 8 * v),
                                          _mm256_set1_ps(units[row]));
            __m256 sum = _mm256_cvtepi32_ps(sums[row][v]);
            _mm256_storeu_ps(at, _mm256_fmadd_ps(sum, scales, _mm256_loadu_ps(at)));
        }
}
