#!/bin/sh
# ffmpeg_filters.sh SIZE FRAMES: puts a test pattern of SIZE x SIZE through three of ffmpeg's OpenCL filters on the first
# device, and prints the digest of the result.
exec ffmpeg -nostdin -v error -init_hw_device opencl=device:0.0 -filter_hw_device device \
    -f lavfi -i "testsrc2=size=$1x$1" -frames:v "$2" \
    -vf format=yuv420p,hwupload,avgblur_opencl=3,unsharp_opencl,sobel_opencl,hwdownload,format=yuv420p -f md5 -
