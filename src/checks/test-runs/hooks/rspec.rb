# RSpec requires this from SPEC_OPTS while a check runs. It writes each example's outcome for Loa.
unless ENV["LOA_IN_TESTS"]
  ENV["LOA_IN_TESTS"] = "1"
  place = File.join(__dir__, "reports", "rspec-#{Process.pid}-#{rand(10**9)}.json")
  cwd = Dir.pwd
  outcomes = { passed: "passed", failed: "failed", pending: "skipped" }

  RSpec.configure do |config|
    config.before(:suite) { config.force(fail_fast: false) } if File.exist?(File.join(__dir__, "keep-going"))
    config.after(:suite) do
      require "json"
      tests = config.reporter.examples.map do |example|
        file = example.metadata[:rerun_file_path].delete_prefix("./")
        { file: file, name: example.full_description, outcome: outcomes.fetch(example.execution_result.status, "skipped") }
      end
      complete = !RSpec.world.wants_to_quit && !RSpec.world.non_example_failure
      File.write(place, JSON.generate(runner: "rspec", cwd: cwd, complete: complete, tests: tests))
    end
  end
end
