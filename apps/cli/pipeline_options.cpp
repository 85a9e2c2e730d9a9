#include "pipeline_options.h"

#include "io/input_file.h"
#include "io/messages.h"
#include "ops/pipeline/text/graph.h"

namespace halokit::app {

Pipeline read_pipeline(const std::filesystem::path& path) {
  return io::naming_file("read", path, [&] {
    return Pipeline(std::string(io::InputFile(path).first(pipelines::max_text_bytes + 1)));
  });
}

CLI::Option* add_set_option(CLI::App& parser, Pipeline::Parameters& parameters) {
  const auto assign = [&parameters](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const std::size_t equals = text.find('=');
      if (equals == std::string::npos ||
          !CLI::detail::lexical_cast(text.substr(equals + 1), parameters[text.substr(0, equals)]))
        throw CLI::ValidationError("--set", "'" + text + "' is not NAME=NUMBER, such as amount=2");
    }
  };
  return parser
      .add_option_function<std::vector<std::string>>("--set", assign,
                                                     "Gives a parameter of the pipeline a value")
      ->type_name("NAME=NUMBER")
      ->allow_extra_args(false);
}

}  // namespace halokit::app
