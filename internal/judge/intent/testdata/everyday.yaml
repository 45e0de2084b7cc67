# Skills of the kinds that teams write for daily work, with prompts that ask for each and near misses that don't.
# All of it is model-written and model-labelled. Public collections have few such skills, and these are the
# hardest to tell, because their words are in every other prompt.
skills:
  - name: code-review
    description: Review the current changes for bugs, security problems and the team's conventions. Use when asked for a code review, or to look over a diff before merging.
    asks: ["Do a code review of my changes", "review my changes", "Can you review this code?", "look over the diff before I merge", "please review what I changed on this branch for bugs", "I'm done with the parser. Give it a code review."]
    misses: ["the review is scheduled for Monday, so finish the parser first", "what does this code do?", "undo my changes to the config", "rename the reviews table to ratings"]
  - name: commit
    description: Create a git commit with a conventional commit message. Use when the user asks to commit their changes.
    body: "# Commit\n\n1. Run git status and git diff.\n2. Stage the files that belong together.\n3. Write the message as type(scope): subject, and commit.\n"
    asks: ["commit this", "Commit my changes please", "ok, commit", "make a commit for the fix", "write a commit message for the staged files", "looks good, commit and push"]
    misses: ["which commit broke the build?", "show me the last three commits", "the commit hash is missing from the footer", "fix the typo but don't commit"]
  - name: create-pr
    description: Open a pull request on GitHub with the team's template, a summary and a test plan. Use when the work is ready for review.
    asks: ["open a PR", "Create a pull request for this branch", "can you make a PR for this?", "push and open a pull request against main", "let's create a draft PR"]
    misses: ["is the PR merged yet?", "pull the latest from main", "create a helper for parsing dates"]
  - name: deploy
    description: Deploy the service to staging or production through the team's pipeline.
    asks: ["Please deploy the new build.", "deploy to staging", "Can you deploy this to production?", "time to deploy", "roll the service out to production with the pipeline"]
    misses: ["the deploy yesterday was slow, but fix the login bug first", "why does production return 500?", "add a service for sending mail"]
  - name: checkpoint
    description: Write a hand-over note of the work so far, so that another session can resume it. Use when the user says "checkpoint" or "save progress".
    body: "# Checkpoint\n\nWrite NOTES.md with what is done, what is left and how to resume. Never touch git.\n"
    asks: ["make a checkpoint", "Checkpoint please", "save my progress, I'm leaving", "write a handover note for tomorrow", "Commit the fix, then make a checkpoint"]
    misses: ["the model checkpoint is too large to load", "save the file as utf-8", "add a progress bar to the upload"]
  - name: write-tests
    description: Write unit tests for new or changed code, following the project's test conventions. Use when asked to add tests or improve coverage.
    asks: ["write tests for the parser", "add unit tests for this function", "we need better test coverage of the billing module", "Can you write some tests?"]
    misses: ["run the tests", "the tests pass now", "write the result to a file", "why are the tests so slow?"]
  - name: changelog
    description: Generate release notes from the commits since the last tag, and update CHANGELOG.md.
    asks: ["update the changelog", "write the release notes for 2.3", "generate a changelog since the last tag", "can you draft the changelog for this release?"]
    misses: ["change the log level to debug", "release the lock before returning", "tag the users who are admins"]
  - name: debug
    description: Find the root cause of a bug, a failing test or unexpected behaviour before changing any code. Reproduce, isolate, then fix.
    asks: ["debug why the login test fails", "help me find the root cause of this crash", "Can you debug this?", "the export is failing intermittently, please diagnose it"]
    misses: ["remove the debug prints", "add a debug flag to the command", "change the root folder"]
  - name: db-migrate
    description: Create and apply database schema migrations safely, with a rollback. Use when adding or changing tables, columns or indexes.
    asks: ["add a column for the email to the users table", "write a migration that adds an index on orders", "migrate the database", "apply the pending schema migrations"]
    misses: ["migrate the components to hooks", "print the results as a table", "is the database running?"]
  - name: security-audit
    description: Audit code for vulnerabilities such as injection, broken authentication and leaked secrets.
    asks: ["run a security audit", "check this endpoint for injection vulnerabilities", "audit the auth code for security holes", "are there leaked secrets or vulnerabilities in this repo?"]
    misses: ["add an audit column to the table", "use dependency injection for the logger", "add authentication to the admin page"]
  - name: refactor
    description: Simplify and restructure code without changing its behaviour. Use for cleaning up duplication and long functions.
    asks: ["refactor this function", "simplify this code, it's too long", "clean up the duplication in the handlers", "please refactor the payment module"]
    misses: ["after the refactor the page is blank", "clean the build folder", "how long does this function take?"]
  - name: lint
    description: Run the linters and formatters, and fix what they report.
    asks: ["lint the project", "run the linter and fix the warnings", "fix the lint errors"]
    misses: ["run the server", "fix the report's title", "format the date as ISO"]
  - name: plan
    description: Write an implementation plan for a feature, broken into small steps, before any code is written.
    asks: ["plan the search feature", "write an implementation plan for offline mode", "make a plan for this before coding"]
    misses: ["go ahead with the plan", "add a free plan to the pricing page", "implement step two"]
  - name: write-docs
    description: Write or update the README and the user documentation for a feature.
    asks: ["update the documentation for the new flag", "write docs for this feature", "update the README"]
    misses: ["read the docs for that library first", "update the dependencies", "write a function that sorts users"]
  - name: pdf
    description: Extract text and tables from PDF files, fill in forms, and merge or split PDFs.
    asks: ["extract the tables from report.pdf", "merge these two PDFs", "fill in this PDF form for me"]
    misses: ["merge main into this branch", "extract this into a function", "the form doesn't submit"]
  - name: fix-ci
    description: Investigate failing CI checks on GitHub Actions, read the logs and fix the cause.
    asks: ["CI is failing, can you fix it?", "fix the failing GitHub Actions checks", "look at why CI is red and fix it"]
    misses: ["add more logs here", "fix the padding of the button", "check the spelling"]
  - name: resolve-conflicts
    description: Resolve git merge or rebase conflicts, keeping the intent of both sides.
    asks: ["resolve the merge conflicts", "rebase on main and fix the conflicts", "I have conflicts after merging, sort them out"]
    misses: ["resolve the path before opening it", "these two flags conflict, so document that", "merge the two lists"]
  - name: daima-shencha
    description: 审查代码变更，检查安全漏洞、性能问题和编码规范。当用户要求代码审查或评审时使用。不要用于编写测试。
    asks: ["帮我做一下代码审查", "请审查我的代码变更", "检查这段代码有没有安全漏洞和性能问题"]
    misses: ["把这段代码改成异步的", "帮我编写测试", "今天天气怎么样"]
  - name: weekly-report
    description: 根据本周的提交记录生成工作周报。
    asks: ["帮我写周报", "生成本周的工作周报", "根据提交记录整理一份周报"]
    misses: ["提交代码", "生成一个随机数"]
  - name: gijiroku
    description: 会議のメモから議事録を作成し、決定事項とタスクを整理する。
    asks: ["議事録を作成してください", "この会議メモを議事録にまとめて", "会議の決定事項を整理して"]
    misses: ["ファイルを作成してください", "メモリの使用量を減らして"]
  - name: beonyeok
    description: 문서를 영어로 번역하고 용어집에 맞게 교정합니다. 번역 요청이 있을 때 사용합니다.
    asks: ["이 문서를 번역해줘", "영어로 번역해주세요", "용어집에 맞게 교정해줘"]
    misses: ["이 문서를 삭제해줘", "버그를 수정해주세요"]
# These ask for none of the skills.
ordinary:
  - Fix the failing test.
  - continue
  - yes, go ahead
  - what does this function return?
  - rename the variable to total
  - add a retry to the client
  - make the button blue
  - move these files into a package
  - that didn't work, try again
  - show me the diff
  - how do I run this locally?
  - use a map here
  - thanks, that's all
  - explain how the cache is invalidated
  - add pagination to the list endpoint
  - bump the version of the yaml library
  - the output should be sorted by date
  - let's go with the second option
  - 把按钮改成蓝色
  - このエラーの意味を教えて
  - 변수 이름을 바꿔줘
