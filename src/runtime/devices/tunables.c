/* The table of tunables: each one's name, its largest value, and the values worth trying on each kind of device. */
#include "runtime/devices/tunables.h"
#include <string.h>

enum { MAX_CANDIDATES = 8 };

/* Each list starts with its default. A group of 1 is the CPU shape's own, and is not searched. */
static const struct tunable {
    const char *name;
    uint32_t most;
    uint32_t warps[MAX_CANDIDATES], gpu[MAX_CANDIDATES], cpu[MAX_CANDIDATES];
} tunables[ANYCL_TUNABLE_COUNT] = {
    /* clang-format off */
    [ANYCL_TUNE_COLLATZ_GROUP]        = {"collatz.group",        1024,  {256, 64, 128},           {256, 64, 128},  {1}},
    [ANYCL_TUNE_COLLATZ_ITEMS]        = {"collatz.items",        65536, {1},                      {1},             {2048, 512, 8192}},
    [ANYCL_TUNE_MANDELBROT_GROUP]     = {"mandelbrot.group",     1024,  {128, 64, 256},           {128, 64, 256},  {1}},
    [ANYCL_TUNE_MANDELBROT_STEPS]     = {"mandelbrot.steps",     64,    {12, 8, 16, 24},          {12, 8, 16, 24}, {8, 4, 16}},
    [ANYCL_TUNE_MANDELBROT_VECTORS]   = {"mandelbrot.vectors",   8,     {1},                      {1},             {2, 1, 3, 4}},
    [ANYCL_TUNE_LOOKBACK_LATE]        = {"lookback.late",        65536, {1},                      {1},             {1}},
    [ANYCL_TUNE_SCAN_GROUP]           = {"scan.group",           1024,  {256, 128, 384, 512},     {256, 64, 128},  {1}},
    [ANYCL_TUNE_SCAN_VECTORS]         = {"scan.vectors",         65536, {7, 5, 9, 11, 13, 15},    {9, 5, 7, 11},   {16384, 4096, 8192, 32768}},
    [ANYCL_TUNE_SCAN_REGISTERS]       = {"scan.registers",       255,   {64, 48, 56, 80, 255},    {255},           {255}},
    [ANYCL_TUNE_REDUCE_GROUP]         = {"reduce.group",         1024,  {512, 128, 256},          {256, 64, 128},  {1}},
    [ANYCL_TUNE_REDUCE_VECTORS]       = {"reduce.vectors",       65536, {8, 4, 16},               {8, 4, 16},      {16384, 4096, 65536}},
    [ANYCL_TUNE_SELECT_GROUP]         = {"select.group",         1024,  {256, 128, 384, 512},     {256, 64, 128},  {1}},
    [ANYCL_TUNE_SELECT_VECTORS]       = {"select.vectors",       65536, {9, 5, 7, 11},            {7, 3, 5, 9},    {8192, 2048, 4096, 16384}},
    [ANYCL_TUNE_SELECT_REGISTERS]     = {"select.registers",     255,   {64, 48, 56, 80, 255},    {255},           {255}},
    [ANYCL_TUNE_HISTOGRAM_GROUP]      = {"histogram.group",      1024,  {512, 256, 1024},         {256, 64, 128},  {1}},
    [ANYCL_TUNE_HISTOGRAM_VECTORS]    = {"histogram.vectors",    65536, {4, 2, 8},                {4, 2, 8},       {16384, 4096}},
    [ANYCL_TUNE_SORT_BUCKET]          = {"sort.bucket",          65536, {1},                      {1},             {4096, 2048, 8192}},
    [ANYCL_TUNE_SORT_GROUP]           = {"sort.group",           1024,  {384, 256, 512},          {256, 64, 128},  {1}},
    [ANYCL_TUNE_SORT_ITEMS]           = {"sort.items",           64,    {30, 16, 22, 26, 36, 44}, {23, 7, 15, 43}, {1}},
    [ANYCL_TUNE_SORT_REGISTERS]       = {"sort.registers",       255,   {80, 56, 64, 128, 255},   {255},           {255}},
    [ANYCL_TUNE_SORT_LOOKBACK]        = {"sort.lookback",        16,    {4, 1, 2, 8},             {4},             {1}},
    [ANYCL_TUNE_SORT_COMPARISONS]     = {"sort.comparisons",     65536, {400},                    {400},           {1}},
    [ANYCL_TUNE_SORT_PAIRS_GROUP]     = {"sort_pairs.group",     1024,  {256, 384, 512},          {256, 64, 128},  {1}},
    [ANYCL_TUNE_SORT_PAIRS_ITEMS]     = {"sort_pairs.items",     64,    {44, 16, 22, 30, 36},     {23, 7, 15, 43}, {1}},
    [ANYCL_TUNE_SORT_PAIRS_REGISTERS] = {"sort_pairs.registers", 255,   {128, 64, 80, 255},       {255},           {255}},
    [ANYCL_TUNE_QUERY_GROUP]          = {"query.group",          1024,  {256, 128, 512},          {256, 64, 128},  {1}},
    [ANYCL_TUNE_QUERY_HOST_ROWS]      = {"query.host_rows",      65536, {2048},                   {2048},          {4096}},
    [ANYCL_TUNE_QUERY_VECTORS]        = {"query.vectors",        65536, {2, 1, 4},                {2, 1, 4},       {1024, 256, 4096}},
    [ANYCL_TUNE_TRANSFORM_GROUP]      = {"transform.group",      1024,  {256, 128, 512},          {256, 64, 128},  {1}},
    [ANYCL_TUNE_TRANSFORM_VECTORS]    = {"transform.vectors",    65536, {2, 1, 4, 8},             {2, 1, 4},       {8192, 2048, 32768}},
    [ANYCL_TUNE_TOP_GROUP]            = {"top.group",            1024,  {512, 256, 1024},         {256, 128},      {1}},
    [ANYCL_TUNE_TOP_VECTORS]          = {"top.vectors",          65536, {4, 2, 8},                {4, 2, 8},       {16384, 4096}},
    [ANYCL_TUNE_TOP_ITEMS]            = {"top.items",            4096,  {32, 16},                 {16, 8, 32},     {2048, 512}},
    [ANYCL_TUNE_RUNS_GROUP]           = {"runs.group",           1024,  {256, 128, 384},          {256, 64, 128},  {1}},
    [ANYCL_TUNE_RUNS_ITEMS]           = {"runs.items",           65536, {15, 9, 11, 13, 19},      {9, 5, 7, 11},   {16384, 4096, 65536}},
    [ANYCL_TUNE_RUNS_REGISTERS]       = {"runs.registers",       255,   {64, 48, 56, 80, 255},    {255},           {255}},
    /* clang-format on */
};

const char *anycl_tunable_name(anycl_tunable tunable) { return tunables[tunable].name; }

const uint32_t *anycl_tunable_candidates(const anycl_traits *traits, anycl_tunable tunable) {
    if (traits->shape == ANYCL_SHAPE_CPU) return tunables[tunable].cpu;
    return traits->warps ? tunables[tunable].warps : tunables[tunable].gpu;
}

bool anycl_tuning_set(anycl_tuning *tuning, const char *name, uint64_t value) {
    for (size_t i = 0; i < ANYCL_TUNABLE_COUNT; i++) {
        if (strcmp(name, tunables[i].name) != 0 || value < 1 || value > tunables[i].most) continue;
        tuning->values[i] = (uint32_t)value;
        return true;
    }
    return false;
}
