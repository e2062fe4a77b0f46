# Everything the build needs except CUDA and cuDNN, which are used when the machine has them.
name: contactnet
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=14
  - gxx=14
  - cmake>=3.25
  - ninja
  - catch2>=3.7.1
  - cli11>=2.6
  - fmt>=11
  - gemmi>=0.7
  - hdf5=*=nompi*
  - highfive
  - indicators
  - libcurl>=7.85
  - libhwy>=1.2
  - libzip
  - mpich
  - nlohmann_json
  - openblas=*=openmp*
  - openssl
  - xxhash>=0.8
  - yaml-cpp
  - zlib
