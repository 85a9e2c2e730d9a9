# Unpacks the source package that requirements-ducc.txt pins into HALOKIT_DUCC_DIR, with the pip of Python_EXECUTABLE.
execute_process(
  COMMAND ${Python_EXECUTABLE} -m pip download --quiet --no-deps --no-binary ducc0 --require-hashes
          -r ${CMAKE_CURRENT_LIST_DIR}/../../requirements-ducc.txt -d ${HALOKIT_DUCC_DIR}
  COMMAND_ERROR_IS_FATAL ANY)
file(GLOB archive ${HALOKIT_DUCC_DIR}/ducc0-*.tar.gz)
execute_process(COMMAND tar -xzf ${archive} --strip-components=1 -C ${HALOKIT_DUCC_DIR} COMMAND_ERROR_IS_FATAL ANY)
