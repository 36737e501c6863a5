-- Draws each image named on the command line, and saves what was drawn beside it as NAME.drawn.png.

---@param message string
function love.errorhandler(message)
  io.stderr:write(tostring(message), "\n")
  os.exit(1)
end

---@param paths string[]
function love.load(paths)
  love.graphics.setBlendMode("replace", "premultiplied")
  for _, path in ipairs(paths) do
    local source = assert(io.open(path, "rb"))
    local file = love.filesystem.newFileData(source:read("*a"), path)
    source:close()
    local hasMips = love.image.isCompressed(file) and love.image.newCompressedData(file):getMipmapCount() > 1
    local image = love.graphics.newImage(file, { mipmaps = hasMips })
    local canvas = love.graphics.newCanvas(image:getDimensions())
    canvas:renderTo(function() love.graphics.draw(image) end)
    local out = assert(io.open(path .. ".drawn.png", "wb"))
    out:write(canvas:newImageData():encode("png"):getString())
    out:close()
  end
  love.event.quit(0)
end
