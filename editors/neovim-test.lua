-- Run by .ci/real/neovim. An error here leaves Neovim to quit with a failure.

---@param what string
---@param holds fun(): boolean
local function await(what, holds)
  assert(vim.wait(30000, holds, 20), "timed out waiting for " .. what)
end

---@param method string
---@param line integer
---@param character integer
---@return table
local function ask(method, line, character)
  local params = {
    textDocument = vim.lsp.util.make_text_document_params(0),
    position = { line = line, character = character },
  }
  local _, response = next(assert(vim.lsp.buf_request_sync(0, method, params, 30000)))
  return assert(response and response.result)
end

vim.cmd.edit("class.yaml")
await("a diagnostic", function()
  return #vim.diagnostic.get(0) == 1
end)
local found = vim.diagnostic.get(0)[1]
local marked = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})
assert(found.code == "unknown-setting" and marked[1] == "lockdwon", vim.inspect(marked))

vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.isPreferred == true
  end,
})
await("the fix", function()
  return #vim.diagnostic.get(0) == 0
end)
assert(vim.fn.getline(8):find('lockdown = "integrity"', 1, true))
assert(ask("textDocument/hover", 7, 41).contents.value:find("^settings.kernel.lockdown"))

vim.fn.append(8, "    mo")
local offered = vim.tbl_map(function(item)
  return item.label
end, ask("textDocument/completion", 8, 6))
assert(vim.list_contains(offered, "motd"), vim.inspect(offered))

for _, template in ipairs({ "node.toml.tftpl", "node.tpl" }) do
  vim.cmd("edit! " .. template)
  await("a diagnostic in " .. template, function()
    return #vim.diagnostic.get(0) == 1 and #vim.lsp.get_clients({ bufnr = 0 }) == 1
  end)
end

print("Neovim showed, fixed, explained and completed.\n")
vim.cmd("qall!")
